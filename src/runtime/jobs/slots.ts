import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import { stringifyJson } from '../../language/json';
import type { Value } from '../../language/value';

/**
 * A loop's list as it was when the job failed. An item's work is recorded under its slot, which is its index until an
 * operator edits the list.
 */
export interface Listing {
    /** For each item. */
    readonly marks: readonly string[];
    readonly slots: readonly number[];
    /** The slots in which anything has run, also those whose item has been taken out. */
    readonly started: readonly number[];
    /** The first slot that no item has had. */
    readonly free: number;
    /** Its items have rows that outlast an undo. */
    readonly isKept?: boolean;
}

export function marksOf(items: readonly Value[]): string[] {
    return items.map((item) => digest(stringifyJson(item)).slice(0, 12));
}

/** Finds each item's slot: by its content, or by its place if it was changed where it stood. */
export function slotsOf(marks: readonly string[], before: Listing): number[] {
    const unmatched = new Map<string, number[]>();
    const slots = marks.map((mark, index) => (mark === before.marks[index] ? before.slots[index] : undefined));
    for (let index = before.marks.length - 1; index >= 0; index--) {
        const mark = before.marks[index] as string;
        if (mark === marks[index]) continue;
        const places = unmatched.get(mark) ?? [];
        unmatched.set(mark, places);
        places.push(index);
    }
    const started = new Set(before.started);
    const isStarted = (index: number): boolean => started.has(before.slots[index] as number);
    for (const [index, mark] of marks.entries()) {
        if (slots[index] !== undefined) continue;
        const place = unmatched.get(mark)?.pop();
        if (place !== undefined) slots[index] = before.slots[place];
    }
    const left = new Set([...unmatched.values()].flat());
    for (let index = 0; marks.length === before.marks.length && index < marks.length; index++) {
        if (slots[index] === undefined && left.delete(index)) slots[index] = before.slots[index];
    }
    // When one of two equal items has gone, nothing says whether it was the one that has run.
    const present = new Set(marks);
    const twins = new Set(before.marks.filter((mark, index) => present.has(mark) && isStarted(index)));
    const hasNew = slots.includes(undefined);
    const doubtful = [...left].find(
        (index) => (hasNew && isStarted(index)) || twins.has(before.marks[index] as string),
    );
    if (doubtful !== undefined) {
        throw new EffectError(
            'input',
            `Its list has been changed so that item ${doubtful + 1} of the old one cannot be found, and a write ` +
                'might be sent twice. Put the list back, and then change items in place, or only take some out.',
        );
    }
    let { free } = before;
    return slots.map((slot) => slot ?? free++);
}
