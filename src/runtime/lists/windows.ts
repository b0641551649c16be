import { EffectError } from '../../base/errors';
import { millisecondsOf } from '../../config/memory';
import type { WatermarkDefinition } from '../../config/paging';
import type { Site } from '../../config/site';
import { type Duration, parseDuration, SECOND } from '../../language/expression/duration';
import { toText } from '../../language/json';
import type { Reader, Scope } from '../../language/scope';
import { isAbsent, type Value } from '../../language/value';
import type { Scale } from './scale';

const MAX_SHOWN = 40;

/** Whether the request gets `$(until)`. */
export function hasEnd({ until, window }: WatermarkDefinition): boolean {
    return until !== undefined || window !== undefined;
}

/** Where a run ends, and the stretches of time in which it gets there. */
export class Windows {
    private readonly until: Reader | undefined;
    private readonly length: Duration | undefined;

    public constructor(
        { until, window, initial, overlap = 0, format }: WatermarkDefinition,
        site: Site,
        private readonly scale: Scale,
        used: ReadonlySet<string | undefined>,
    ) {
        const place = site.at(window === undefined ? 'until' : 'window');
        this.until = until === undefined ? undefined : site.at('until').structure(until);
        this.length = window === undefined ? undefined : parseDuration(window);
        if (!used.has('until')) place.error('The request never uses $(until), so it would have no end.', 'key');
        if (format === 'number' || format === 'text')
            place.error(`${place.label} needs times, and the format is "${format}".`, 'key');
        if (window === undefined) return;
        if (initial === undefined) place.error('"window" needs "initial", where the first window starts.', 'key');
        if ((millisecondsOf(window) ?? Infinity) <= overlap * SECOND)
            place.error('"window" must be longer than "overlap".');
    }

    /** In milliseconds. */
    public endOfRun(scope: Scope, began: number): number {
        const given = this.until?.(scope);
        return isAbsent(given) ? began : this.timeOf(given, 'until');
    }

    /** The `$(until)` of the window that starts at `since`. `previous` is that of the window before. */
    public endOfWindow(since: Value | undefined, endOfRun: number, previous?: Value): Value {
        const { scale, length } = this;
        if (length === undefined) return scale.write(endOfRun);
        const end = scale.write(Math.min(scale.after(this.timeOf(since, 'initial'), length), endOfRun));
        if (previous === undefined || this.timeOf(end, 'window') > this.timeOf(previous, 'window')) return end;
        throw new EffectError('value', 'the "window" is too short for its "format" and "overlap" to move on.');
    }

    public isLast(endOfWindow: Value | undefined, endOfRun: number): boolean {
        return toText(endOfWindow) === toText(this.scale.write(endOfRun));
    }

    private timeOf(value: Value | undefined, key: string): number {
        const time = isAbsent(value) ? undefined : this.scale.read(value)?.time;
        if (time !== undefined) return time;
        const shown = toText(value).slice(0, MAX_SHOWN);
        throw new EffectError('input', `The watermark's "${key}" must give a time, not "${shown}".`);
    }
}
