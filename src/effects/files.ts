import { EffectError } from '../base/errors';
import { Binary, getField, isAbsent, isRecord, kindOf, type Value } from '../language/value';
import { plainText } from './escape';

/** A file in a multipart body or a mail. */
export interface Attached {
    readonly filename: string | undefined;
    readonly contentType: string | undefined;
    readonly bytes: Buffer;
}

const FILE_FIELDS = new Set(['filename', 'contentType', 'base64', 'text']);

/** Node decodes anything, skipping what it cannot read, which would upload a damaged file without a word. */
export function bytesFromBase64(value: Value, label: string): Buffer {
    if (value instanceof Binary) return value.bytes;
    if (typeof value !== 'string')
        throw new EffectError('input', `${label} must be base64 text, not ${kindOf(value)}.`);
    const digits = value
        .replace(/^data:[^,]{0,200};base64,/, '')
        .replace(/\s/g, '')
        .replace(/==?$/, '');
    if (digits.length % 4 === 1 || /[^\w+/-]/.test(digits)) throw new EffectError('input', `${label} is not base64.`);
    return Buffer.from(digits, 'base64');
}

/** Reads `{filename, contentType, base64}`, or the same with `text`. Undefined for a value of another shape. */
export function attachedOf(value: Value, label: string): Attached | undefined {
    if (value instanceof Binary) return { filename: undefined, contentType: undefined, bytes: value.bytes };
    if (!isRecord(value)) return undefined;
    const [filename, contentType] = ['filename', 'contentType'].map(
        (field) => plainText(getField(value, field)) || undefined,
    );
    const [base64, text] = [getField(value, 'base64'), getField(value, 'text')];
    let bytes: Buffer;
    if (!isAbsent(base64)) bytes = bytesFromBase64(base64, `The "base64" of ${label}`);
    else if (!isAbsent(text) && (filename ?? contentType) !== undefined && hasOnlyFileFields(value))
        bytes = Buffer.from(plainText(text));
    else return undefined;
    if (/[^ -~]/.test(contentType ?? ''))
        throw new EffectError('input', `The "contentType" of ${label} is not a media type.`);
    return { filename, contentType, bytes };
}

export function hasOnlyFileFields(value: Value): boolean {
    return isRecord(value) && Object.keys(value).every((field) => FILE_FIELDS.has(field));
}
