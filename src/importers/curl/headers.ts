import { isHeaderName, isTransportHeader } from '../http';
import type { Context } from './data';
import { refuse } from './marks';
import type { Options } from './options';

/** Headers by a name that ignores case. One with no value is one that the command removes. */
export class Headers {
    private readonly byName = new Map<string, { name: string; value: string | undefined }>();

    public add(name: string, value: string | undefined): void {
        const key = name.toLowerCase();
        const earlier = key === 'content-type' ? undefined : this.byName.get(key)?.value;
        const separator = key === 'cookie' ? '; ' : ', ';
        this.byName.set(key, {
            name,
            value: earlier === undefined || value === undefined ? value : earlier + separator + value,
        });
    }

    public addDefault(name: string, value: string | undefined): void {
        if (value && !this.byName.has(name.toLowerCase())) this.add(name, value);
    }

    /** Removes it, and gives its value. */
    public take(name: string): string | undefined {
        const value = this.byName.get(name)?.value;
        this.byName.delete(name);
        return value;
    }

    public entries(): [string, string][] {
        return [...this.byName.values()].flatMap(({ name, value }) =>
            value === undefined ? [] : [[name, value] as [string, string]],
        );
    }
}

export function headersOf(options: Options, { notes }: Context): Headers {
    const headers = new Headers();
    for (const { value: line } of options.all('header')) {
        if (line.startsWith('@')) refuse('--header names a file, which is not read. Put its headers in the command.');
        const [, name = '', sign, value = ''] = /^([^:;]*)([:;])(.*)$/s.exec(line.trim()) ?? [];
        if (/[\r\n\0]/.test(value.trim())) refuse('A header holds a line break.');
        if (!isHeaderName(name.trim()) || (sign === ';' && value !== ''))
            notes.add('A header that is not "Name: value" is left out.');
        else if (!isTransportHeader(name)) headers.add(name.trim(), sign === ';' ? '' : value.trim() || undefined);
    }
    const cookies = options.all('cookie').map(({ value }) => value);
    if (cookies.some((cookie) => !cookie.includes('=') && /^[ -~]+$/.test(cookie)))
        notes.add('--cookie names a file, which is not read.');
    headers.addDefault(
        'Cookie',
        cookies.filter((cookie) => cookie.includes('=') || !/^[ -~]*$/.test(cookie)).join('; '),
    );
    headers.addDefault('User-Agent', options.last('user-agent'));
    headers.addDefault('Referer', options.last('referer')?.replace(/;auto$/, ''));
    const range = options.last('range');
    headers.addDefault('Range', range && `bytes=${range}${range.includes('-') ? '' : '-'}`);
    if (options.has('json'))
        for (const name of ['Content-Type', 'Accept']) headers.addDefault(name, 'application/json');
    return headers;
}
