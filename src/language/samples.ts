import { randomUUID } from 'node:crypto';

/** A reading of the clock, or a random id: all that can make an expression give another value the next time. */
export type Sample = number | string;

const FIXED_ID = '00000000-0000-4000-8000-000000000000';

// Expressions run synchronously, so one source serves them all.
let source: ((fresh: Sample) => Sample) | undefined;
let stoppedAt: number | undefined;

export function sampleTime(): number {
    const time = stoppedAt ?? Date.now();
    return source === undefined ? time : (source(time) as number);
}

/** For the expressions in `work`, the clock stands at `time`. A recorded sample outranks it. */
export function atTime<Result>(time: number | undefined, work: () => Result): Result {
    const outer = stoppedAt;
    stoppedAt = time;
    try {
        return work();
    } finally {
        stoppedAt = outer;
    }
}

export function sampleId(): string {
    return source === undefined ? randomUUID() : (source(randomUUID()) as string);
}

function sampling<Result>(given: typeof source, work: () => Result): Result {
    const outer = source;
    source = given;
    try {
        return work();
    } finally {
        source = outer;
    }
}

/** The expressions in `work` get `samples` in turn, and then fresh ones, which are added to it. */
export function withSamples<Result>(samples: Sample[], work: () => Result): Result {
    let next = 0;
    return sampling((fresh) => {
        const index = next++;
        if (typeof samples[index] !== typeof fresh) samples[index] = fresh;
        return samples[index] ?? fresh;
    }, work);
}

/** The expressions in `work` get one time and one id, the same in every run. */
export function withFixedSamples<Result>(work: () => Result): Result {
    return sampling((fresh) => (typeof fresh === 'number' ? 0 : FIXED_ID), work);
}
