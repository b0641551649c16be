import { readFileSync } from 'node:fs';
import { fromBase64 } from '../base/base64';
import { EffectError, messageOf, systemCodeOf } from '../base/errors';
import { plainText } from '../language/json';
import { Binary, getField, isAbsent, isRecord, kindOf, Scalar, type Value } from '../language/value';

/** A file in a multipart body or a mail. */
export interface Attached {
    readonly filename: string | undefined;
    readonly contentType: string | undefined;
    readonly bytes: Buffer;
}

/** A path that the configuration fixed. No message can make one, so none can choose a file. */
export class FileOnDisk extends Scalar {
    public readonly kind = 'a file';

    public constructor(private readonly path: string) {
        super();
    }

    /** Read for each message, since another program may replace it. */
    public read(): Buffer {
        try {
            return readFileSync(this.path);
        } catch (cause) {
            const why = systemCodeOf(cause) === 'ENOENT' ? 'it does not exist' : messageOf(cause);
            throw new EffectError('configuration', `The file ${this.path} cannot be read: ${why}.`, { cause });
        }
    }

    public override toString(): string {
        return this.path;
    }
}

export const CONTENT_FIELDS = ['base64', 'text', 'content'];
export const FILE_FIELDS = ['filename', 'contentType', 'encoding', ...CONTENT_FIELDS];

export function bytesFromBase64(value: Value, label: string): Buffer {
    if (value instanceof Binary) return value.bytes;
    if (typeof value !== 'string')
        throw new EffectError('input', `${label} must be base64 text, not ${kindOf(value)}.`);
    const bytes = fromBase64(value.replace(/^data:[^,]{0,200};base64,/, ''));
    if (bytes === undefined) throw new EffectError('input', `${label} is not base64.`);
    return bytes;
}

export function bytesOfContent(content: Value, encoding: string, label: string): Buffer {
    if (content instanceof FileOnDisk) return content.read();
    if (content instanceof Binary || /^base64$/i.test(encoding))
        return bytesFromBase64(content, `The "content" of ${label}`);
    if (/^(?:utf-?8)?$/i.test(encoding)) return Buffer.from(plainText(content));
    throw new EffectError('input', `The "encoding" of ${label} must be "base64" or "utf8".`);
}

/** Reads `{filename, contentType}` with `base64`, `text` or `content`. Undefined for a value of another shape. */
export function attachedOf(value: Value, label: string): Attached | undefined {
    if (value instanceof Binary) return { filename: undefined, contentType: undefined, bytes: value.bytes };
    if (!isRecord(value)) return undefined;
    const [filename, contentType, encoding] = ['filename', 'contentType', 'encoding'].map(
        (field) => plainText(getField(value, field)) || undefined,
    );
    const [base64, content] = [getField(value, 'base64'), getField(value, 'text') ?? getField(value, 'content')];
    const isFile =
        content instanceof FileOnDisk || ((filename ?? contentType) !== undefined && hasOnlyFileFields(value));
    let bytes: Buffer;
    if (!isAbsent(base64)) bytes = bytesFromBase64(base64, `The "base64" of ${label}`);
    else if (!isAbsent(content) && isFile) bytes = bytesOfContent(content, encoding ?? '', label);
    else return undefined;
    if (/[^ -~]/.test(contentType ?? ''))
        throw new EffectError('input', `The "contentType" of ${label} is not a media type.`);
    return { filename, contentType, bytes };
}

export function hasOnlyFileFields(value: Value): boolean {
    return isRecord(value) && Object.keys(value).every((field) => FILE_FIELDS.includes(field));
}
