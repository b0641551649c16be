import { unescape } from 'node:querystring';
import { EffectError } from '../../base/errors';
import { toText } from '../../language/json';
import { EMPTY_SCOPE } from '../../language/scope';
import type { Template } from '../../language/template';
import type { EffectContext } from '../define';
import { percentEncode } from '../escape';
import { MarkedText } from '../marked';
import { readServerUrl } from '../server-url';
import type { Dialect } from './driver';
import { withMysqlTls } from './mysql-tls';

export interface Connection {
    readonly dialect: Dialect;
    /** A URL, or for SQLite a path. */
    readonly address: string;
    /** Safe to show. */
    readonly name: string;
}

/** Throws while a variable that the URL needs is not set. */
export function readConnection(template: Template, { site, secrets }: EffectContext): Connection {
    const marked = new MarkedText(template.parts);
    const [, start = '', login = '', end = marked.text] = /^(\w+:\/\/)([^/]*@)(.*)$/s.exec(marked.text) ?? [];
    const fill = (piece: string, place: (text: string) => string): string =>
        marked
            .partsOf(piece)
            .map((part) => (typeof part === 'string' ? part : place(toText(part.read(EMPTY_SCOPE)))))
            .join('');
    const text = (start + fill(login, percentEncode) + fill(end, String)).trim();
    const [, written, inUrl] = /^(?:sqlite:(?:\/\/)?(.+)|file:(?:\/\/)?([^?]+)$)/is.exec(text) ?? [];
    const path = written ?? (inUrl && unescape(inUrl));
    if (path !== undefined) {
        const address = path === ':memory:' ? path : site.resolvePath(path);
        return { dialect: 'sqlite', address, name: address };
    }
    const [, postgres, mysql] = /^(?:(postgres(?:ql)?)|(mysql|mariadb)):\/\//i.exec(text) ?? [];
    if ((postgres ?? mysql) === undefined) {
        throw new EffectError(
            'configuration',
            '"connection" must start with sqlite:, postgres://, mysql:// or mariadb://.',
        );
    }
    const url = readServerUrl(text, '"connection"', secrets);
    return {
        dialect: postgres === undefined ? 'mysql' : 'postgres',
        address: postgres === undefined ? withMysqlTls(text, site) : text,
        name: `${url.protocol}//${url.host}${url.pathname}`,
    };
}
