import type { Site } from '../../config/site';
import { Scalar, type Value } from '../../language/value';
import type { Verdict } from '../running/verdict';
import { headerText } from './link';

/** Reads one fact about a page. `whole` is the stanza's value, which stands in for a reply that is not JSON. */
export type Selector = (verdict: Verdict, whole: Value) => Value | undefined;

/** A path into the reply, `header:Name`, or `=` and an expression. */
export function compileSelector(source: string, site: Site): Selector {
    if (source.startsWith('=')) {
        const read = site.expression(` ${source.slice(1)}`);
        return (verdict) => read(verdict.scope);
    }
    if (/^header:/i.test(source)) {
        const name = source.slice('header:'.length).trim().toLowerCase();
        return ({ reply }) => {
            const value = reply.headers?.[name];
            return typeof value === 'string' ? headerText(value) : value;
        };
    }
    const path = site.path(source);
    return ({ reply }, whole) => {
        const body = reply.body.value();
        return path(typeof body === 'string' || body instanceof Scalar ? whole : body);
    };
}
