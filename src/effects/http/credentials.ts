import type { Secrets } from '../../base/secrets';
import { toText } from '../../language/json';
import type { Template } from '../../language/template';
import { isNumeric, isStructure, type Value } from '../../language/value';

const CREDENTIAL =
    /secret(?!ar)|passw(?:or)?d|pass(?:phrase|code)|(?:^|[_:.-])(?:pass|pin|pw)$|(?:auth|authorization|key|token|pwd|sig|signature|cookie|credentials?)$/i;
// Masking the value of `sortKey=name` would blot the word out of every log line.
const LOOK_ALIKE = /(?:sort|order|group|page|partition|project|idempotency)[_-]?(?:key|token)$/i;
const ORDINARY_PAIR = /^(?:key|auth)=[a-z]{0,7}$/i;

/** In JSON, XML and a form. A line break stands for a placeholder, so no value with one is found. */
const NAMED_IN_TEXT = [
    /"([^"\n]{1,64})"\s*:\s*(?:"((?:[^"\\\n]|\\.)+)"|(\d+))/g,
    /<([\w:.-]+)(?:\s[^<>]*)?>(?:<!\[CDATA\[(.+?)\]\]>|([^<\n]+))<\//g,
    /\s([\w:.-]+)=(?:"([^"\n]+)"|'([^'\n]+)')/g,
    /(?:^|&)([^&=\s]+)=([^&\n]+)(?=&|$)/g,
];

export function isCredentialName(name: string): boolean {
    return CREDENTIAL.test(name) && !LOOK_ALIKE.test(name);
}

function isCredential(name: string, value: string): boolean {
    return isCredentialName(name) && !ORDINARY_PAIR.test(`${name}=${value}`);
}

/** Long, and with a digit or more capitals than words have. */
function looksRandom(text: string): boolean {
    return /^[\w:=+/-]{20,}$/.test(text) && (/\d/.test(text) || text.replace(/[^A-Z]/g, '').length * 4 > text.length);
}

/** Chat webhooks and bots carry their credential in the path. */
export function tokensInPath(path: string): string[] {
    return (path.match(/(?<=\/)[\w:-]{20,}/g) ?? []).filter(looksRandom);
}

/** What a base URL holds in its path and query. An API may echo each alone. */
export function credentialsInBase({ pathname, search, searchParams }: URL): string[] {
    const pairs = search === '' ? [] : [...searchParams];
    const inQuery = pairs.filter(([name, value]) => isCredential(name, value) || looksRandom(value));
    // A "+" that was not escaped is read as a space, and a secret is masked in both forms.
    return [...tokensInPath(pathname), ...inQuery.map(([, value]) => value)];
}

/** Masks a literal value whose name says that it is a credential, also without a scheme such as `Bearer`. */
export function maskCredential(name: string, value: string | undefined, secrets: Secrets): void {
    if (value === undefined || !isCredentialName(name)) return;
    secrets.add(value);
    secrets.add(value.replace(/^\w+[ =]+(?=[^ =])/, ''));
}

/** Masks the credentials that are written out in a text body. */
export function maskCredentialsInText({ parts }: Template, secrets: Secrets): void {
    const text = parts.map((part) => (typeof part === 'string' ? part : (part.fixed ?? '\n'))).join('');
    for (const pattern of NAMED_IN_TEXT) {
        for (const [, name = '', first, second] of text.trim().matchAll(pattern)) {
            const value = (first ?? second ?? '').trim();
            if (isCredential(name, value)) secrets.add(value);
        }
    }
}

/** A PIN that is written as a number is no template, so nothing else sees it. */
export function maskNumericCredentials(shape: Value, secrets: Secrets): void {
    if (!isStructure(shape)) return;
    for (const [name, value] of Object.entries(shape)) {
        if (isNumeric(value) && /pass|pin|pw|secret/i.test(name)) maskCredential(name, toText(value), secrets);
        else maskNumericCredentials(value, secrets);
    }
}
