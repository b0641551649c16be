import { isRecord, type Value, type ValueRecord } from '../../language/value';
import type { Draft, DraftRecord } from '../layout';
import type { StatedPaging } from './paging/stated';

/** The keys of an overlay that speak of the configuration. In a description they are ignored, since they may read secrets. */
export const CORRECTIONS = { operation: ['x-effect', 'x-paging'], root: ['x-api', 'x-application'] } as const;
export type CorrectionKey = (typeof CORRECTIONS)[keyof typeof CORRECTIONS][number];

/** What overlays say of the configuration, by the object of the description that they aim at. */
export class Corrections {
    private readonly patches = new Map<Value | undefined, [key: CorrectionKey, patch: ValueRecord][]>();
    private readonly pagings = new Map<Value | undefined, StatedPaging>();

    public add(target: Value, key: CorrectionKey, patch: ValueRecord): void {
        this.patches.set(target, [...(this.patches.get(target) ?? []), [key, patch]]);
    }

    public setPaging(target: Value, paging: StatedPaging): void {
        this.pagings.set(target, paging);
    }

    public pagingOf(target: Value | undefined): StatedPaging | undefined {
        return this.pagings.get(target);
    }

    public applied(draft: DraftRecord, target: Value | undefined, key: CorrectionKey): DraftRecord {
        const patches = (this.patches.get(target) ?? []).filter(([each]) => each === key);
        return patches.reduce((result, [, patch]) => merged(result, patch), draft);
    }
}

/** Objects merge, lists add to lists, and null removes a key. */
function merged(draft: DraftRecord, patch: ValueRecord): DraftRecord {
    const result = new Map<string, Draft>(Object.entries(draft));
    for (const [key, value] of Object.entries(patch)) {
        const old = result.get(key);
        if (isRecord(old) && isRecord(value)) result.set(key, merged(old, value));
        else if (Array.isArray(old) && Array.isArray(value)) result.set(key, [...(old as Draft[]), ...value]);
        else result.set(key, value === null && old !== undefined ? undefined : value);
    }
    return Object.fromEntries(result);
}
