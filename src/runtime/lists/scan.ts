import { EffectError, hasCode } from '../../base/errors';
import type { EffectDefinition } from '../../config/effect';
import type { ItemStream, Page } from '../../effects/page';
import { reply, type Reply } from '../../effects/reply';
import { parseJson, stringifyJson } from '../../language/json';
import { QUOTED } from '../../language/scanner';
import type { Value } from '../../language/value';
import type { EffectCall } from '../running/call';
import type { Changes } from './changes';
import type { ListProgress } from './progress';

/** How much is looked at in one go. Time must play no part, or a redelivered page would hold other items. */
const BATCH = { items: 1000, size: 1024 * 1024 };
/** The progress travels in the reply, since a later delivery may collect a slow read or replay a recorded one. */
const PROGRESS_HEADER = 'progress';
const FIELD_OF_ITEM = new RegExp(
    String.raw`${QUOTED}|(?<![\w.])item(?:\.([\p{L}\p{N}_]+)|\[\s*(?:'([^'\\]*)'|"([^"\\]*)")\s*\])(\s*\?\?)?`,
    'gu',
);

type Test = (call: EffectCall, item: Value) => boolean;

/** A field that `??` follows may be missing. */
function fieldsIn(expressions: readonly (string | undefined)[]): Page['fields'] {
    const fields = new Map<string, boolean>();
    for (const [, dotted, single, double, fallback] of expressions.join('\n').matchAll(FIELD_OF_ITEM)) {
        const name = dotted ?? single ?? double;
        if (name !== undefined) fields.set(name, fields.get(name) === true || fallback !== undefined);
    }
    return Array.from(fields, ([name, isOptional]) => ({ name, isOptional }));
}

/** Whether a reply holds a page of a streamed list, and not its first. */
export function isLaterPage({ headers }: Reply): boolean {
    const text = headers?.[PROGRESS_HEADER];
    return typeof text === 'string' && (JSON.parse(text) as ListProgress).pages > 1;
}

/**
 * Pages a list that its core effect streams. `where` and `changedOnly` apply as it is read, and a page ends with a full
 * chunk: the items that are left over start the next page, so the cursor holds a position and no data.
 */
export class Scan {
    private readonly chunk: number;
    private readonly fields: Page['fields'];

    public constructor(
        { chunk = 1, where, each, changedOnly, outputs = [] }: EffectDefinition,
        private readonly test: Test | undefined,
        private readonly changes: Changes | undefined,
    ) {
        const isReshaped = outputs.some(({ transformer }) => transformer !== undefined);
        this.chunk = chunk;
        this.fields = fieldsIn([where, changedOnly?.key, isReshaped ? undefined : each]);
    }

    public place(call: EffectCall, progress: ListProgress): void {
        call.page = {
            at: progress.at,
            fields: this.fields,
            fill: (stream) => this.fill(call, { ...progress }, stream),
        };
    }

    /** Moves `progress` past a reply. True when `fill` made it, and so has selected its items. */
    public turn(call: EffectCall, progress: ListProgress, { status, headers }: Reply): boolean {
        const text = headers?.[PROGRESS_HEADER];
        if (typeof text === 'string') Object.assign(progress, parseJson(text));
        else if (status >= 300) progress.partial = true;
        // In an offline test each reply is a page, for as long as the case has one. In a job the next is another step's.
        else if (call.execution.delivery.step === undefined)
            Object.assign(progress, { finished: false, probing: true });
        return typeof text === 'string';
    }

    private async fill(call: EffectCall, progress: ListProgress, stream: ItemStream): Promise<Reply> {
        const { host } = call.execution;
        const page: Value[] = [];
        let size = 0;
        for (let isFull = false; !isFull;) {
            const { entries, isLast } = await stream.peek(BATCH.items, BATCH.size);
            const items = entries.map(({ item }) => item);
            const keeps = await this.select(call, progress, items, stream.progress.items);
            const kept = items.map((_, index) => index).filter((index) => keeps?.[index] !== false);
            const total = page.length + kept.length;
            isFull = isLast || total === 0 || total >= this.chunk;
            const taken = isFull && !isLast ? kept.length - (total % this.chunk) : kept.length;
            // A cell keeps alive all the text that it was cut from, which adds up over a long search.
            const isSparse = !isFull && kept.length * 10 < items.length;
            for (const index of kept.slice(0, taken)) {
                const { item, size: own } = entries[index] as (typeof entries)[number];
                page.push(isSparse ? parseJson(stringifyJson(item), Infinity) : item);
                size += own;
            }
            if (size > host.settings.limits.batchBytes + BATCH.size)
                throw new EffectError('value', `A chunk of ${this.chunk} items is too large (MAX_BATCH_BYTES).`);
            stream.advance(kept[taken] ?? items.length);
            progress.finished = isLast;
            host.observe?.({ type: 'progress', node: call.node, caseId: call.caseId, ...stream.progress });
        }
        const next = { ...progress, pages: progress.pages + 1, items: stream.progress.items, at: stream.at };
        return { ...reply(200, page), headers: { [PROGRESS_HEADER]: stringifyJson(next) } };
    }

    private async select(
        call: EffectCall,
        progress: ListProgress,
        items: Value[],
        before: number,
    ): Promise<boolean[] | undefined> {
        const { test, changes } = this;
        let number = before;
        let keeps: boolean[] | undefined;
        try {
            keeps = test && items.map((item) => (number++, test(call, item)));
        } catch (error) {
            if (!hasCode(error, 'value')) throw error;
            throw new EffectError('value', `"where" fails for item ${number}: ${error.message}`);
        }
        return changes === undefined ? keeps : changes.select(call, progress, call, items, keeps);
    }
}
