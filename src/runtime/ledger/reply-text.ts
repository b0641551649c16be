import type { Reply } from '../../effects/reply';
import { toText } from '../../language/json';
import { Payload } from '../../language/payload';
import { Binary, ExactNumber, JsonString, Scalar, type Value } from '../../language/value';

/** A value as plain JSON. Every array starts with a word that says what it stands for. */
type Packed =
    | null
    | boolean
    | number
    | string
    | ['list', Packed[]]
    | ['number' | 'bytes' | 'quoted', string]
    | { [field: string]: Packed };

/** The first line of a recorded reply. The body's text follows unescaped, so a large one costs only a copy. */
interface Head extends Omit<Reply, 'body'> {
    readonly declaredJson?: true;
    /** Present when the body is a value rather than text. */
    readonly value?: Packed;
    /** The text is the value's own, and is left out. */
    readonly textOmitted?: boolean;
}

function mapFields<From, To>(record: Record<string, From>, convert: (item: From) => To): Record<string, To> {
    return Object.fromEntries(Object.entries(record).map(([field, item]) => [field, convert(item)]));
}

function pack(value: Value): Packed {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return ['list', value.map(pack)];
    if (value instanceof ExactNumber) return ['number', value.digits];
    if (value instanceof Binary) return ['bytes', value.toString()];
    if (value instanceof JsonString) return ['quoted', value.plain];
    return value instanceof Scalar ? value.toJSON() : mapFields(value, pack);
}

function unpack(packed: Packed): Value {
    if (typeof packed !== 'object' || packed === null) return packed;
    if (!Array.isArray(packed)) return mapFields(packed, unpack);
    if (packed[0] === 'list') return packed[1].map(unpack);
    if (packed[0] === 'bytes') return new Binary(Buffer.from(packed[1], 'base64'));
    return packed[0] === 'number' ? new ExactNumber(packed[1]) : new JsonString(packed[1]);
}

function valueOrText(body: Payload): Value {
    try {
        return body.value();
    } catch {
        // Nested too deeply: whoever reads the recorded text meets the same error.
        return body.text();
    }
}

export function replyToText({ body, ...rest }: Reply): string {
    const join = (head: Head, text: string): string => `${JSON.stringify(head)}\n${text}`;
    const text = body.text();
    if (body.declaredJson) return join({ ...rest, declaredJson: true }, text);
    const value = valueOrText(body);
    if (value === text) return join(rest, text);
    const textOmitted = toText(value) === text;
    return join({ ...rest, value: pack(value), textOmitted }, textOmitted ? '' : text);
}

export function replyFromText(recorded: string, nesting?: number): Reply {
    const endOfHead = recorded.indexOf('\n');
    const { declaredJson, value, textOmitted, ...rest } = JSON.parse(recorded.slice(0, endOfHead)) as Head;
    const text = recorded.slice(endOfHead + 1);
    if (value === undefined) return { ...rest, body: Payload.ofText(text, declaredJson, nesting) };
    return { ...rest, body: Payload.of(unpack(value), textOmitted === true ? undefined : text) };
}
