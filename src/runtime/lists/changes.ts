import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import { stringifyEach, stringifyJson, toText } from '../../language/json';
import type { Reader, Scope } from '../../language/scope';
import type { Value } from '../../language/value';
import { CASE_LIFE_MS, DAY_MS, RETRY_WINDOW_MS } from '../../store/retention';
import type { Standing } from '../../store/seen';
import { sortedFields } from '../memory/keys';
import { note } from '../memory/note';
import { type EffectCall, withValue } from '../running/call';
import type { ListProgress } from './progress';
import type { Stream } from './stream';

/** An unchanged item's row is written again at most this often. */
const RENEW_AFTER_MS = 30 * DAY_MS;
/** The mark of an item that `where` has dropped, so that it goes on when it next passes. */
const DROPPED = 0;
const PLAIN_KEY = /^[ -"$-~]{1,40}$/;

/** What the store's rows know the list by, whose entry in `state list` is `id`. */
export function seenStreamOf(id: string): string {
    return digest(id).slice(0, 16);
}

/** `changedOnly`: lets through the items that are new, or differ from what a complete run has sent on. */
export class Changes {
    public constructor(
        private readonly key: Reader,
        private readonly stream: Stream,
    ) {}

    /**
     * Tells which items go on, of those that `keeps` allows. It takes three calls to the store, and is harmless to
     * repeat. `scope` is what the key sees beside `item`.
     */
    public async select(
        call: EffectCall,
        progress: ListProgress,
        scope: Scope,
        items: readonly Value[],
        keeps?: readonly boolean[],
    ): Promise<boolean[]> {
        const { execution } = call;
        const { store, states } = execution.host;
        const keys = items.map((item, index) => this.keyOf(scope, item, keeps?.[index] !== false));
        const marks = new Map<string, number>();
        const texts = stringifyEach(items.map(sortedFields));
        keys.forEach((key, index) => {
            if (key === undefined) return;
            // Items that share a key change together.
            const earlier = marks.get(key) ?? DROPPED;
            marks.set(key, keeps?.[index] === false ? earlier : markOf(earlier, texts[index] as string));
        });

        const id = this.idOf(call);
        const [own, keepMs] = [seenStreamOf(states.trial + id), states.trial === '' ? CASE_LIFE_MS : RETRY_WINDOW_MS];
        const compare = (stream: string): Promise<Map<string, Standing>> =>
            store.seen.compare(stream, marks, keepMs - RENEW_AFTER_MS);
        // A trial starts from what the worker has seen.
        const inherited = states.trial === '' ? undefined : await compare(seenStreamOf(id));
        const standings = await compare(own);
        const [changed, aging] = [new Map<string, number>(), new Map<string, number>()];
        for (const [key, ownStanding] of standings) {
            const standing = ownStanding === 'unknown' && inherited ? inherited.get(key) : ownStanding;
            const mark = marks.get(key) as number;
            if (standing === 'aging') aging.set(key, mark);
            else if (standing === 'changed' || (standing === 'unknown' && mark !== DROPPED)) changed.set(key, mark);
        }

        // Another delivery of this page may have had other items, which must not count with these.
        const run = progress.batch?.run ?? digest(execution.id, execution.tries).slice(0, 16);
        const number = (progress.batch?.number ?? -1) + 1;
        const batch = {
            run,
            number,
            key: digest(run, number, JSON.stringify([[...marks.keys()], [...marks.values()]])).slice(0, 16),
        };
        if (progress.batch !== undefined) await store.seen.confirm(progress.batch);
        await store.seen.mark(own, changed, keepMs, batch);
        await store.seen.mark(own, aging, keepMs);
        progress.batch = batch;

        const selected = keys.map((key, index) => keeps?.[index] !== false && changed.has(key ?? ''));
        const count = selected.filter(Boolean).length;
        const use = { kind: 'changedOnly', id: states.trial + id } as const;
        note(call, { ...use, result: 'miss', count });
        note(call, { ...use, result: 'hit', count: (keeps?.filter(Boolean) ?? items).length - count });
        return selected;
    }

    /** Makes all that the run has selected count as seen. */
    public async save(call: EffectCall, { batch }: ListProgress): Promise<void> {
        if (batch === undefined) return;
        const apply = (): string => stringifyJson({ lastRun: new Date().toISOString() });
        await call.execution.update('changes', { key: this.idOf(call), keepMs: CASE_LIFE_MS, apply });
        await call.execution.host.store.seen.complete(batch);
    }

    private idOf(call: EffectCall): string {
        return this.stream.keyOf(call).replace('watermark', 'changed');
    }

    private keyOf(scope: Scope, item: Value, isNeeded: boolean): string | undefined {
        let key = '';
        try {
            key = toText(this.key(withValue(scope, 'item', item)));
        } catch (error) {
            if (isNeeded) throw error;
        }
        if (key !== '') return PLAIN_KEY.test(key) ? key : `#${digest(JSON.stringify(key))}`;
        if (isNeeded) throw new EffectError('value', 'the "key" of "changedOnly" has no value for an item.');
        return undefined;
    }
}

function markOf(earlier: number, text: string): number {
    return parseInt(digest(earlier, text).slice(0, 13), 16) + 1;
}
