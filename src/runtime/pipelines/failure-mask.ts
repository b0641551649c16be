import { literalPattern } from '../../base/regexp';
import { stringifyJson, toText } from '../../language/json';
import { Payload } from '../../language/payload';
import { getField, isRecord, type Value, type ValueRecord } from '../../language/value';
import { HIDDEN } from '../redact';
import type { Result } from '../running/result';

/** Hiding every "1" or "no" of a sentence would tell more than it hides. */
const MIN_HIDDEN_LENGTH = 4;
const MAX_HIDDEN_VALUES = 1000;

/**
 * An API's error quotes what it was given, and no `Ended` follows to mask that. So the fields that a node's processes
 * remove are taken out of all that a failure tells, at any depth, and their values are hidden where a text has them.
 */
export class FailureMask {
    private readonly inText: RegExp;

    public constructor(private readonly fields: ReadonlySet<string>) {
        this.inText = new RegExp(
            `(?<![\\w-])(?:${[...fields].map(literalPattern).join('|')})(?:\\\\*["']?\\s*[:=]|>|\\s[^<>]{0,200}>)`,
        );
    }

    /** `bodies` are the message's, before and after `Started`. */
    public apply(result: Result, bodies: readonly string[]): Result {
        const report = 'report' in result ? result.report : undefined;
        const isFailure = result.kind === 'again' || (report !== undefined && report.outcome !== 'ok');
        if (!isFailure) return result;
        const values = new Set<string>();
        for (const body of new Set(bodies)) this.without(parse(body), values);
        const mask = (text: string | undefined): string | undefined => text && toText(this.masked(parse(text), values));

        const said = result.headers?.['result-message'];
        if (result.headers !== undefined && typeof said === 'string')
            return {
                ...result,
                description: mask(result.description),
                headers: { ...result.headers, 'result-message': mask(said) },
            };
        if (report === undefined) return result;
        const masked = { ...report, detail: mask(report.detail), notes: report.notes?.map((note) => mask(note) ?? '') };
        if (result.kind !== 'finished' || result.field === undefined) return { ...result, report: masked } as Result;
        const body = parse(result.body ?? '') as ValueRecord;
        const value = this.masked(getField(body, result.field) ?? null, values);
        return { ...result, report: masked, body: stringifyJson({ ...body, [result.field]: value }) };
    }

    private masked(value: Value, values: Set<string>): Value {
        const kept = this.without(value, values);
        const hidden = [...values].sort((left, right) => right.length - left.length).map(literalPattern);
        const pattern = hidden.length === 0 ? undefined : new RegExp(hidden.join('|'), 'g');
        const hide = (inner: Value): Value => {
            if (Array.isArray(inner)) return inner.map(hide);
            if (isRecord(inner))
                return Object.fromEntries(Object.entries(inner).map(([name, item]) => [name, hide(item)]));
            const text = toText(inner);
            if (values.size > MAX_HIDDEN_VALUES) return HIDDEN;
            // From there on the text holds the field, in a form that cannot be taken apart here.
            const end = text.search(this.inText);
            const cut = end < 0 ? text : text.slice(0, end) + HIDDEN;
            const shown = pattern ? cut.replace(pattern, HIDDEN) : cut;
            return shown === text ? inner : shown;
        };
        return hide(kept);
    }

    private without(value: Value, values: Set<string>, isMasked = false): Value {
        if (Array.isArray(value)) return value.map((item) => this.without(item, values, isMasked));
        if (!isRecord(value)) {
            const text = isMasked ? toText(value) : '';
            if (text.length >= MIN_HIDDEN_LENGTH && values.size <= MAX_HIDDEN_VALUES) values.add(text);
            return value;
        }
        const fields = Object.entries(value).map(
            ([name, item]) => [name, this.without(item, values, isMasked || this.fields.has(name))] as const,
        );
        return Object.fromEntries(fields.filter(([name]) => !this.fields.has(name)));
    }
}

function parse(text: string): Value {
    try {
        return Payload.ofText(text).value();
    } catch {
        return text;
    }
}
