import type { Scope } from '../../language/scope';
import type { Template } from '../../language/template';
import type { RequestContext } from './optional';
import { tokensInPath } from './credentials';
import { joinPairs } from './pairs';
import { type Base, compileBase } from './url-base';
import { compileUrlPath, type PathOptions } from './url-path';
import { type QueryOptions, UrlQuery } from './url-query';
import { MarkedText } from '../marked';

export interface Target extends Omit<Base, 'pairs'> {
    /** With the query, encoded. */
    readonly path: string;
}

export type UrlOptions = PathOptions & QueryOptions;

export interface CompiledUrl {
    /** Throws an `EffectError` when a value cannot stand in its place. */
    (scope: Scope): Target;
    /** Whether the query pair of this name carries a credential. */
    readonly holdsSecret: (name: string) => boolean;
}

/** Compiles the argument `url`, and reports its mistakes there. `context.site` is the place of the arguments. */
export function compileUrl(template: Template, context: RequestContext, options: UrlOptions = {}): CompiledUrl {
    const url = new MarkedText(template.parts);
    const { readBase, rest = '' } = context.site.at('url').attempt(() => compileBase(url, context)) ?? {};
    const [, pathText = '', queryText = ''] = /^([^?#]*)\??([^#]*)/.exec(rest) ?? [];
    // Elsewhere a long id in a path that is written out is only an id.
    if (/hook|\/bot/i.test(url.text)) for (const token of tokensInPath(pathText)) context.secrets.add(token);
    const readPath = compileUrlPath(pathText, url, options, context);
    const query = new UrlQuery(queryText, url, options, context);
    const read = (scope: Scope): Target => {
        if (readBase === undefined) throw new TypeError('A URL with a mistake cannot be used.');
        const base = readBase(scope);
        const own = readPath(scope);
        const path = own.startsWith('/') && base.path.endsWith('/') ? base.path.slice(0, -1) + own : base.path + own;
        const pairs = query.addTo([...base.pairs], scope);
        return {
            origin: base.origin,
            path: pairs.length === 0 ? path : `${path}?${joinPairs(pairs)}`,
            login: base.login,
            allowsOrigin: base.allowsOrigin,
        };
    };
    return Object.assign(read, { holdsSecret: (name: string) => query.holdsSecret(name) });
}
