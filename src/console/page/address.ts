import { useEffect, useState } from 'preact/hooks';

export type Query = Readonly<Record<string, string | undefined>>;

/** Everything that a link must restore stands after the `#`: the view, then its query. */
export interface Address {
    readonly view: string;
    readonly query: Query;
}

function current(): Address {
    const [, view = '', query] = /^#\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
    return { view, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function linkTo(view: string, query: Query = {}): string {
    const text = new URLSearchParams(
        Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1])),
    ).toString();
    return `#/${view}${text && `?${text}`}`;
}

/** The present address, with these changes. */
export function linkWith(changes: Query): string {
    const { view, query } = current();
    return linkTo(view, { ...query, ...changes });
}

/** Changes the address without adding to the history, as typing should. */
export function amend(changes: Query): void {
    history.replaceState(null, '', linkWith(changes));
    dispatchEvent(new HashChangeEvent('hashchange'));
}

export function useAddress(): Address {
    const [address, setAddress] = useState(current);
    useEffect(() => {
        const update = (): void => setAddress(current());
        addEventListener('hashchange', update);
        update();
        return () => removeEventListener('hashchange', update);
    }, []);
    return address;
}

export function pageIn(query: Query): number {
    return Math.max(1, Math.floor(Number(query.page)) || 1);
}
