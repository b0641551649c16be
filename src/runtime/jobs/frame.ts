import type { Payload } from '../../language/payload';
import { type Sample, withSamples } from '../../language/samples';
import type { Scope } from '../../language/scope';
import type { Lane, Part } from './records';

/** Where a step runs: what it can read, what it is called, and where it is recorded. */
export interface Frame {
    readonly scope: Scope;
    /** The ids of the steps that lead here, with the place of each item. Claims are made of it. */
    readonly name: string;
    readonly part: Part;
    readonly lane: Lane;
    /** Of the item of the nearest loop. */
    readonly index: number | undefined;
    /** Other items may be running. */
    readonly isConcurrent: boolean;
    /** This step or one around it has an undo. */
    readonly isUndoable: boolean;
    /** Set in a retry after an undo that has left writes in place. */
    readonly past?: Past;
}

export interface Past {
    /** How many of `part.earlier` count here. What is older has been undone. */
    readonly lives: number;
    /** The names whose values may differ from those that they had before the undo. */
    readonly changed: ReadonlySet<string>;
}

/** What the latest life that came to this row has recorded. `age` is 0 for the life before this one. */
export function earlierRow({ part, past }: Frame, name: string): { text: string; age: number } | undefined {
    for (let age = 0; age < (past?.lives ?? 0); age++) {
        const text = part.earlier[age]?.get(name);
        if (text !== undefined) return { text, age };
    }
    return undefined;
}

export function named(frame: Frame, name: string): Frame {
    return { ...frame, name };
}

/** `scope` and a step's value, which is parsed only if it is read. */
export function withStep(scope: Scope, id: string, value: Payload): Scope {
    return { get: (name) => (name === id ? value.value() : scope.get(name)) };
}

/** Works something out with the `uuid()` and `now` that it first had, on every delivery. */
export function evaluate<Result>(frame: Frame, what: string, work: () => Result): Result {
    const { name, part, lane, past } = frame;
    const recorded = part.rows.size === 0 ? undefined : part.rows.get(`${name} ${what}`);
    // A write that is kept may have read it.
    const known = recorded ?? (past && what === 'value' ? earlierRow(frame, `${name} ${what}`)?.text : undefined);
    const samples = known === undefined ? [] : (JSON.parse(known) as Sample[]);
    const result = withSamples(samples, work);
    if (recorded === undefined && samples.length > 0) lane.add(part, `${name} ${what}`, () => JSON.stringify(samples));
    return result;
}
