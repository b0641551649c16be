import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import type { WatermarkDefinition } from '../../config/paging';
import type { Site } from '../../config/site';
import { parseJson, stringifyJson, toText } from '../../language/json';
import type { Reader } from '../../language/scope';
import type { Template } from '../../language/template';
import { isAbsent, type Value } from '../../language/value';
import type { EffectCall } from '../running/call';
import type { ListProgress } from './progress';

const WHOLE_NUMBER = /^-?\d+$/;
const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;

/** Numbers by value, times by instant whatever their zones, and anything else as text. */
function isLater(candidate: Value, current: Value | undefined): boolean {
    if (isAbsent(current)) return true;
    const [left, right] = [toText(candidate), toText(current)];
    if (WHOLE_NUMBER.test(left) && WHOLE_NUMBER.test(right)) return BigInt(left) > BigInt(right);
    const isTime = ISO_TIME.test(left) && ISO_TIME.test(right);
    const difference = isTime ? Date.parse(left) - Date.parse(right) : Number(left) - Number(right);
    return difference ? difference > 0 : left > right;
}

/** Remembers, for each node, user and stream, how far the last complete run came. */
export class Watermark {
    private readonly fieldOf: ((item: Value) => Value | undefined) | undefined;
    private readonly initial: Reader | undefined;
    private readonly stream: Template | undefined;

    public constructor(
        private readonly definition: WatermarkDefinition,
        site: Site,

        /** The names whose values tell streams apart, unless there is a `key`. */
        private readonly parameters: readonly string[],
    ) {
        const { field, initial, key, overlap } = definition;
        if (overlap !== undefined && field !== undefined)
            site.at('overlap').error('"overlap" moves the time of the last run, so it cannot go with "field".', 'key');
        this.fieldOf = field === undefined ? undefined : site.at('field').path(field);
        this.initial = initial === undefined ? undefined : site.at('initial').structure(initial);
        this.stream = key === undefined ? undefined : site.at('key').template(key);
    }

    public async start(call: EffectCall, progress: ListProgress): Promise<void> {
        const stored = await call.execution.host.states.read(this.keyOf(call));
        progress.since = stored === undefined ? this.initial?.(call) : this.overlapped(parseJson(stored));
        progress.until = this.fieldOf === undefined ? new Date().toISOString() : undefined;
    }

    public follow(progress: ListProgress, items: readonly Value[]): void {
        const { fieldOf } = this;
        if (fieldOf === undefined) return;
        for (const item of items) {
            const mark = fieldOf(item);
            if (!isAbsent(mark) && isLater(mark, progress.until)) progress.until = mark;
        }
        if (items.length > 0 && progress.until === undefined) {
            throw new EffectError('value', `no item has the watermark's field "${this.definition.field ?? ''}".`);
        }
    }

    /** It never moves back, whichever of two runs ends last. */
    public async save(call: EffectCall, { until }: ListProgress): Promise<void> {
        if (until === undefined) return;
        const apply = (stored: string | undefined): string =>
            stored !== undefined && !isLater(until, parseJson(stored)) ? stored : stringifyJson(until);
        await call.execution.update('watermark', { key: this.keyOf(call), apply });
    }

    private overlapped(mark: Value): Value {
        const { overlap } = this.definition;
        if (overlap === undefined || !ISO_TIME.test(toText(mark))) return mark;
        return new Date(Date.parse(toText(mark)) - overlap * 1000).toISOString();
    }

    private keyOf(call: EffectCall): string {
        const given = this.parameters.map((name) => [name, call.get(name)]).filter(([, value]) => value !== undefined);
        const stream = this.stream?.render(call) ?? stringifyJson(given.sort());
        return `watermark:${call.node}:${digest(call.user ?? '', stream)}`;
    }
}
