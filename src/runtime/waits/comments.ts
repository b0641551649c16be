import { digest } from '../../base/digest';
import type { Receiver } from '../../effects/receive/receiver';
import { stringifyJson } from '../../language/json';
import { getField, type Value, type ValueRecord } from '../../language/value';
import type { Entries, EntryChange } from '../../store/types';
import type { FullWait } from '../../store/waits';
import { parseStored } from './message';

/** After this long the same words are more likely said again than sent again. */
const RESENT_WITHIN_MS = 3_600_000;

function discussionsOf({ declared = [] }: Receiver): string[] {
    return declared.filter(({ type }) => type === 'discussion').map(({ name }) => name);
}

function commentDigests(fields: Value, receiver: Receiver): string[] {
    return discussionsOf(receiver).flatMap((name) =>
        [getField(fields, name) ?? []].flat().map((comment) => digest(name, stringifyJson(comment))),
    );
}

export function withoutComments(fields: ValueRecord, receiver: Receiver): ValueRecord {
    const discussions = discussionsOf(receiver);
    return Object.fromEntries(Object.entries(fields).filter(([name]) => !discussions.includes(name)));
}

/** For a `saveOnly`: whether the wait has its comments already; if not, the entry by which a copy will know that. */
export async function findComments(
    entries: Entries,
    receiver: Receiver,
    wait: FullWait,
    fields: ValueRecord,
    fingerprint: string,
): Promise<{ isCopy?: true; entry?: EntryChange }> {
    const [value] = commentDigests(fields, receiver);
    if (value === undefined) return {};
    const key = `callback:saved:${digest(wait.address, fingerprint)}`;
    const known = await entries.get(key);
    // The entry may be from an earlier wait of the case.
    if (known !== undefined && commentDigests(parseStored(wait.data), receiver).includes(known.value))
        return { isCopy: true };
    return { entry: { key, value, version: known?.version, keepMs: RESENT_WITHIN_MS } };
}
