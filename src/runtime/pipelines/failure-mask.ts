import { literalPattern } from '../../base/regexp';
import { parseJson, stringifyJson, toText } from '../../language/json';
import { Payload } from '../../language/payload';
import { getField, isRecord, type Value, type ValueRecord } from '../../language/value';
import { HIDDEN } from '../redact';
import type { Result } from '../running/result';

/** Hiding every "1" or "no" of a sentence would tell more than it hides. */
const MIN_VALUE_LENGTH = 4;
/** A longer value is known by its start, and hides all that follows that. */
const MAX_VALUE_LENGTH = 64;
/** Values times characters. Past it nothing is shown. */
const MAX_SEARCH = 20_000_000;

/**
 * An API's error quotes what it was given, and no `Ended` follows to mask that. So the fields that a node's processes
 * remove are taken out of all that a failure tells, at any depth, and their values are hidden where a text has them.
 */
export class FailureMask {
    private readonly inText: RegExp;

    public constructor(private readonly fields: ReadonlySet<string>) {
        const names = [...fields].map(literalPattern).join('|');
        this.inText = new RegExp(`(?<![\\w-])(?:${names})(?:\\\\*["']?\\s*[:=]|>|\\s[^<>]{0,200}>)`);
    }

    /** `bodies` are the message's, before and after `Started`. */
    public apply(result: Result, bodies: readonly string[]): Result {
        const report = 'report' in result ? result.report : undefined;
        if (result.kind !== 'again' && (report === undefined || (report.outcome === 'ok' && !report.detail)))
            return result;
        const values = new Set<string>();
        for (const body of new Set(bodies)) this.without(parse(body), values);
        const mask = (text: string | undefined): string | undefined => text && toText(this.masked(parse(text), values));

        const said = result.headers?.['result-message'];
        if (typeof said === 'string')
            return {
                ...result,
                description: mask(result.description),
                headers: { ...result.headers, 'result-message': mask(said) },
            };
        if (report === undefined) return result;
        const masked = { ...report, detail: mask(report.detail), notes: report.notes?.map((note) => mask(note) ?? '') };
        if (
            result.kind !== 'finished' ||
            report.outcome === 'ok' ||
            result.headers !== undefined ||
            result.body === undefined
        )
            return { ...result, report: masked } as Result;
        const body = parseJson(result.body, Infinity) as ValueRecord;
        // What the API sent with its failure has been merged into the message.
        if (result.field === undefined)
            return { ...result, report: masked, body: stringifyJson(this.without(body, values)) };
        const value = this.masked(getField(body, result.field) ?? null, values);
        return { ...result, report: masked, body: stringifyJson({ ...body, [result.field]: value }) };
    }

    private masked(value: Value, values: Set<string>): Value {
        const kept = this.without(value, values);
        const hide = (inner: Value): Value => {
            if (Array.isArray(inner)) return inner.map(hide);
            if (isRecord(inner))
                return Object.fromEntries(
                    Object.entries(inner).map(([name, item]) => [this.hidden(name, values), hide(item)]),
                );
            const text = toText(inner);
            const shown = this.hidden(text, values);
            return shown === text ? inner : shown;
        };
        return values.size * toText(kept).length > MAX_SEARCH ? HIDDEN : hide(kept);
    }

    private hidden(text: string, values: ReadonlySet<string>): string {
        const upTo = (whole: string, end: number): string => (end < 0 ? whole : whole.slice(0, end) + HIDDEN);
        // From there on the text holds the field, in a form that cannot be taken apart here.
        let shown = upTo(text, text.search(this.inText));
        for (const value of values)
            shown =
                value.length === MAX_VALUE_LENGTH ? upTo(shown, shown.indexOf(value)) : shown.replaceAll(value, HIDDEN);
        return shown;
    }

    /** It adds what it takes out to `values`. */
    private without(value: Value, values: Set<string>, isMasked = false): Value {
        if (Array.isArray(value)) return value.map((item) => this.without(item, values, isMasked));
        if (isRecord(value)) {
            const fields = Object.entries(value).map(
                ([name, item]) => [name, this.without(item, values, isMasked || this.fields.has(name))] as const,
            );
            return Object.fromEntries(fields.filter(([name]) => !this.fields.has(name)));
        }
        const text = toText(value);
        if (isMasked && text.length >= MIN_VALUE_LENGTH) values.add(text.slice(0, MAX_VALUE_LENGTH));
        // A field may hold a whole document as text, as a webhook's does.
        const document = !isMasked && this.inText.test(text) ? parse(text) : text;
        if (typeof document !== 'string') this.without(document, values);
        return value;
    }
}

function parse(text: string): Value {
    try {
        return Payload.ofText(text).value();
    } catch {
        return text;
    }
}
