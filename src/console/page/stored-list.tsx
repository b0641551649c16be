import type { ComponentChildren, JSX } from 'preact';
import type { Page } from '../stored-views';
import { linkWith, type Query } from './address';
import type { Loaded } from './data';
import { type Item, Items } from './lists';
import { Awaited, Empty } from './parts';

/** The path of a list, with those parts of the address that filter it. */
export function listPath(path: string, query: Query, ...names: string[]): string {
    const pairs = [...names, 'search', 'after'].map((name) => [name, query[name] ?? '']);
    return `${path}?${new URLSearchParams(pairs).toString()}`;
}

interface Props<Row> {
    readonly loaded: Loaded<Page<Row>>;
    readonly query: Query;
    readonly itemOf: (row: Row) => Item;
    readonly none: ComponentChildren;
}

/** A page of a list that is too long to count. The browser's history leads back. */
export function StoredList<Row>({ loaded, query: { after }, itemOf, none }: Props<Row>): JSX.Element {
    const page = ({ rows, next }: Page<Row>): JSX.Element => {
        const empty = next ? 'Nothing so far. The next page looks further.' : after ? 'The list ends here.' : none;
        return (
            <>
                {rows.length > 0 ? <Items key={after} items={rows.map(itemOf)} /> : <Empty>{empty}</Empty>}
                {(next ?? after) !== undefined && (
                    <nav class="pager" aria-label="Pages">
                        {after && <a href={linkWith({ after: undefined })}>First page</a>}
                        <span />
                        {next && <a href={linkWith({ after: next.id })}>Next page</a>}
                    </nav>
                )}
            </>
        );
    };
    return <Awaited loaded={loaded}>{page}</Awaited>;
}
