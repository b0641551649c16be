import { unescape } from 'node:querystring';
import { EffectError } from '../../base/errors';
import { parseHttpUrl } from '../../base/url';
import { loginOf } from '../../http/proxy';
import { toText } from '../../language/json';
import { EMPTY_SCOPE, type Scope } from '../../language/scope';
import type { Placeholder, TemplatePart } from '../../language/template';
import { encodeLiteral, percentEncode } from '../escape';
import { credentialsInBase } from './credentials';
import { compileAllowedHosts } from './hosts';
import type { RequestContext } from './optional';
import { MARK, type MarkedText } from '../marked';

/** What the start of a URL gives. A base URL in a placeholder may bring a path and a query of its own. */
export interface Base {
    readonly origin: string;
    readonly path: string;
    readonly pairs: readonly string[];
    /** The URL's `user:password@` as an Authorization header. */
    readonly login: string | undefined;
    /** Set when a message chose the host. */
    readonly allowsOrigin: ((url: URL) => boolean) | undefined;
}

const WRITTEN_OUT = /^([^/?#:]+:\/\/)([^/?#]*@)?([^/?#]*)/;
const PLACEHOLDER_FIRST = new RegExp(String.raw`^(${MARK})()(:(?:\d+|${MARK}))?`);
const HOST_TEXT = /^[\p{L}\p{M}\p{N}._:[\]-]+$/u;

function refuse({ origin, source }: Placeholder, complaint: string): never {
    throw new EffectError(origin === 'message' ? 'input' : 'configuration', `${source} in the URL ${complaint}.`);
}

function hostText(placeholder: Placeholder, text: string): string {
    if (placeholder.origin === 'configuration' || HOST_TEXT.test(text.trim())) return text.trim();
    return refuse(
        placeholder,
        text === '' ? 'is empty' : 'must be a host name or a part of one, with no scheme, "/", "@" or spaces',
    );
}

function fill(
    parts: readonly TemplatePart[],
    scope: Scope,
    place: (placeholder: Placeholder, text: string) => string,
): string {
    return parts.map((part) => (typeof part === 'string' ? part : place(part, toText(part.read(scope))))).join('');
}

/** Compiles the URL up to its path; `rest` is the text after that. */
export function compileBase(
    url: MarkedText,
    context: RequestContext,
): { readBase: (scope: Scope) => Base; rest: string } {
    const found = WRITTEN_OUT.exec(url.text) ?? PLACEHOLDER_FIRST.exec(url.text);
    if (found === null)
        throw new EffectError(
            'configuration',
            'The URL must start with http://, https:// or a base URL such as $(env:API_URL).',
        );
    const [start = [], user = [], host = []] = [1, 2, 3].map((group) => url.partsOf(found[group] ?? ''));
    const placeholders = [...start, ...user, ...host].filter((part) => typeof part === 'object');
    const chosen = placeholders.find((part) => part.origin === 'message' && !user.includes(part));
    const isAllowed = compileAllowedHosts(context.allowedHosts);
    if (chosen !== undefined && context.allowedHosts.length === 0) {
        refuse(
            chosen,
            'lets a message choose the host. List the hosts it may choose beside "url", as in "allowedHosts": ["api.example"], or take the host from $(env:NAME)',
        );
    }
    const isFixed = placeholders.every((part) => part.fixed !== undefined);
    const allowsOrigin = chosen === undefined ? undefined : isAllowed;
    const isWrittenOut = WRITTEN_OUT.test(url.text);

    const textOf = (scope: Scope): string =>
        fill(start, scope, isWrittenOut ? hostText : (_, text): string => text.trim()) +
        fill(user, scope, (_, text) => percentEncode(text)) +
        fill(host, scope, hostText);

    const baseOf = (text: string): Base => {
        const parsed = parseHttpUrl(text);
        if (parsed === undefined) {
            const culprit = chosen ?? placeholders[0];
            if (culprit !== undefined)
                refuse(culprit, 'does not give a valid address that starts with http:// or https://');
            throw new EffectError(
                'configuration',
                'The URL is not a valid address that starts with http:// or https://.',
            );
        }
        if (chosen !== undefined && !isAllowed(parsed))
            refuse(
                chosen,
                `leads to ${parsed.origin}, which is not in "allowedHosts". Add it to that list, on the effect or its API`,
            );
        const login = loginOf(parsed);
        const credentials = chosen === undefined ? credentialsInBase(parsed) : [];
        if (login !== undefined)
            credentials.push(unescape(parsed.password || parsed.username), login.replace('Basic ', ''));
        for (const secret of credentials) {
            if (isFixed) context.secrets.add(secret);
            else context.secrets.addTemporary(secret);
        }
        const pairs = parsed.search === '' ? [] : parsed.search.slice(1).split('&');
        return { origin: parsed.origin, path: encodeLiteral(parsed.pathname), pairs, login, allowsOrigin };
    };
    // Offline, a variable may hold a made-up value, which must fail only the effect that uses it.
    const isKnown = isFixed && (context.offline !== true || placeholders.length === 0);
    const readBase = isKnown
        ? fixedBase(textOf(EMPTY_SCOPE), baseOf, context)
        : (scope: Scope): Base => baseOf(textOf(scope));
    return { readBase, rest: url.text.slice(found[0].length) };
}

// `secrets` stands for the load, in which the effects of one API start alike.
const FIXED = new WeakMap<object, Map<string, () => Base>>();

function fixedBase(text: string, parse: (text: string) => Base, { secrets }: RequestContext): () => Base {
    let known = FIXED.get(secrets);
    if (known === undefined) FIXED.set(secrets, (known = new Map<string, () => Base>()));
    let read = known.get(text);
    if (read === undefined) {
        const base = parse(text);
        known.set(text, (read = (): Base => base));
    }
    return read;
}
