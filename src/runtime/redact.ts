import type { Masker, Secrets } from '../base/secrets';
import { tokensInPath } from '../effects/http/credentials';
import { toText } from '../language/json';
import { isNumeric, isRecord, setField, type Value, type ValueRecord } from '../language/value';

/** Stands for a credential. In a case's expectation it stands for any text. */
export const HIDDEN = '***';

/** A paging token is no credential. */
export const SECRET_NAME =
    /(?<!(?:page|next|prev|previous|continuation|cursor|sync)[_-]?)token$|secret(?!ar)|passw(?:or)?d|passphrase|^pwd$|(?:api|access|private|subscription|functions)[_-]?key|auth$|authorization$|cookie$|signature$|wsse$/i;
/** Such a name anywhere in a text. */
const SECRET_WORD = new RegExp(SECRET_NAME.source.replace(/[$^]/g, ''), 'i');
/** In a query these hold a credential, unless the value is as short as a country code or an issue key. */
const SECRET_IN_QUERY = /^(?:(?:key|pass|sig|appid)=.{8}|code=.{20})/i;

/** By a character that it needs, which most texts lack. Each gives what comes before a value, its name, and the value. */
const NAMED_VALUES = Object.entries({
    '=': /((?:^|[?&;])([\w.-]{1,64})=)([^&;#\s"]+)/g,
    '"': /("([\w.-]{1,64})"\s{0,8}:\s{0,8}")((?:[^"\\]|\\.){1,8192})/g,
    '<': /(<([\w:.-]{1,64})(?:\s[^<>]{0,512})?>)([^<\s][^<]*)/g,
});
const LOGIN_IN_URL = /(:\/\/(?:(?:\$\([^()\s]*\)|[^\s/:@])*:)?)([^\s/?#]{1,512})(?=@)/g;

/** `value` with each text in it passed through `change`, which also gets the name of the field that holds it. */
export function mapTexts<Mapped extends Value>(
    value: Mapped,
    change: (text: string, field: string) => Value,
    field = '',
): Mapped {
    if (typeof value === 'string') return change(value, field) as Mapped;
    if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, field)) as Mapped;
    if (isNumeric(value) && SECRET_NAME.test(field) && toText(value).length > 3)
        return change(toText(value), field) === HIDDEN ? (HIDDEN as Mapped) : value;
    if (!isRecord(value)) return value;
    const mapped: ValueRecord = {};
    for (const key of Object.keys(value)) setField(mapped, key, mapTexts(value[key] as Value, change, key));
    return mapped as Mapped;
}

function replaceCredentials(text: string, field: string, replace: (credential: string) => string): string {
    // A placeholder only names a credential, but its default is one, and so is a digest beside it.
    const hidePart = (part: string): string =>
        part.startsWith('$(') ? part.replace(/(?<=:-)[^)]+/, replace) : replace(part);
    const hide = (value: string): string =>
        value.includes('$(') ? value.replace(/\$\([^()]*\)?|[\w+/=.-]{16,}/g, hidePart) : replace(value);
    const hideAfterScheme = (whole: string): string =>
        whole.replace(
            /^((?:Bearer|Basic|Token) )?(.+)$/is,
            (_, scheme: string | undefined, value: string) => (scheme ?? '') + hide(value),
        );
    if (field !== '' && SECRET_NAME.test(field)) return hideAfterScheme(text);
    let result = text.includes('@')
        ? text.replace(LOGIN_IN_URL, (_, before: string, value: string) => before + hide(value))
        : text;
    for (const [needed, pattern] of NAMED_VALUES) {
        if (!result.includes(needed) || (needed !== '=' && !SECRET_WORD.test(result))) continue;
        result = result.replace(pattern, (whole, before: string, name: string, value: string) =>
            SECRET_NAME.test(name) || (needed === '=' && SECRET_IN_QUERY.test(`${name}=${value}`))
                ? before + hideAfterScheme(value)
                : whole,
        );
    }
    return result;
}

/** Masks what a text shows to be a credential, such as a `password` that an API echoes in its error. */
export function maskNamed(text: string): string {
    return replaceCredentials(text, '', () => HIDDEN);
}

/** Masks the known secrets, and whatever its name or its place in a URL marks as a credential. */
export function redact<Redacted extends Value>(value: Redacted, secrets: Masker): Redacted {
    return mapTexts(value, (text, field) => replaceCredentials(secrets.mask(text), field, () => HIDDEN));
}

/** Adds the credentials that `value` holds by name, so that they are also masked where they stand under another. */
export function learnCredentials(value: Value, secrets: Pick<Secrets, 'add'>): void {
    mapTexts(value, (text, field) =>
        replaceCredentials(text, field, (credential) => (secrets.add(credential), credential)),
    );
}

/** As `learnCredentials`, for an effect's arguments as they were written, where a URL's own parts are literal. */
export function learnWrittenCredentials(written: Value, secrets: Secrets): void {
    learnCredentials(written, secrets);
    mapTexts(written, (text, field) => {
        if (SECRET_IN_QUERY.test(`${field}=${text}`) && !text.includes('$(')) secrets.add(text);
        if (field.toLowerCase() === 'url') for (const token of tokensInPath(text)) secrets.add(token);
        return text;
    });
}
