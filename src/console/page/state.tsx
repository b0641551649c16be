import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { EntryRow, EntryView, Page } from '../stored-views';
import type { DevView } from '../views';
import { amend, linkTo, linkWith, type Query } from './address';
import { Confirm } from './confirm';
import { pathOf, post, useView } from './data';
import { type Item, Search, Split, Tabs } from './lists';
import { Awaited, Badge, Empty, Facts, given, Message, Section, Time } from './parts';
import { listPath, StoredList } from './stored-list';
import { grouped } from './text';

/** `reset` says what follows from one. */
const KINDS: Readonly<Record<string, { name: string; meaning: string; reset?: string }>> = {
    '': { name: 'All', meaning: 'What the nodes remember between messages. Choose an entry to see or reset it.' },
    watermark: {
        name: 'Watermarks',
        meaning: 'A watermark says how far a list has been read.',
        reset: 'The next run reads the list as a first run would, and sends its items on again.',
    },
    cache: {
        name: 'Caches',
        meaning: 'A cached value is given in place of a call.',
        reset: 'The next message with this key makes the call again.',
    },
    once: {
        name: 'Once keys',
        meaning: 'A once key keeps a later message from sending the same write.',
        reset: 'The next message with this key sends the write again. Do this only if it did not happen, or should happen twice.',
    },
    map: {
        name: 'Maps',
        meaning: 'A map holds what Store.Set has put there.',
        reset: 'Store.Get then gives 404 for this key.',
    },
    dedupe: {
        name: 'Dedupe',
        meaning: 'Dedupe stops a message whose key it has seen.',
        reset: 'The next message with this key goes on.',
    },
    changed: {
        name: 'Changed only',
        meaning: 'With changedOnly a list remembers the items that it has sent on.',
        reset: 'The next run takes every item for new, and sends it on again.',
    },
    collect: { name: 'Collect', meaning: 'A list of Collect cannot be reset, since its bodies would be lost.' },
    state: {
        name: 'Processes',
        meaning: "A pipeline's process keeps its state for each case, or for all.",
        reset: 'The process starts again from its first state.',
    },
};
const STATUSES: Readonly<Record<string, string>> = {
    running: 'Its call is under way, so it has no value yet.',
    uncertain: 'Its write may have happened. Later messages with this key are uncertain too.',
    unfinished: 'Its write has happened, wholly or in part, but gave no value.',
};
/** Their keys are digests, which say nothing to a person. */
const NAMED_BY_OWNER = ['watermark', 'changed', 'state'];

function titleOf({ kind, node, key }: EntryRow): string {
    return key === '' || NAMED_BY_OWNER.includes(kind) ? node : key;
}

function Entry({ entry, onReset }: { entry: EntryView; onReset: (said: string) => void }): JSX.Element {
    const { id, kind, node, user, key, local, state, holder, expiresAt, value, version } = entry;
    const title = titleOf(entry);
    const { meaning, reset } = KINDS[kind] ?? {};
    const pairs: [string, ComponentChildren][] = [
        ['Belongs to', <code>{node}</code>],
        ['User', user],
        ['Key', key !== title && key && <code>{key}</code>],
        [
            'Held by',
            holder && (
                <a class="code" href={linkTo('cases', { id: holder.id })}>
                    {holder.id}
                </a>
            ),
        ],
        ['Expires', expiresAt === undefined ? 'never' : <Time at={expiresAt} />],
    ];
    return (
        <>
            <header class="stack tight">
                <div class="row">
                    <h2 class="code">{title}</h2>
                    <Badge word={kind} />
                    {state && <Badge word={state} />}
                    {local && <Badge word="trial run" />}
                </div>
                <p class="quiet">{STATUSES[state ?? ''] ?? meaning}</p>
            </header>
            <Facts pairs={given(pairs)} />
            <div class="row">
                {reset && (
                    <Confirm
                        label="Reset…"
                        question="Reset this entry?"
                        answer="Reset the entry"
                        kind="danger"
                        work={async () => {
                            await post(pathOf('entries', id, 'reset'), { version: version.id });
                            onReset(`${title} is reset.`);
                        }}
                    >
                        <p>
                            <code>{title}</code> is removed from the store. {reset}
                        </p>
                        {state && <p class="notice warn">{STATUSES[state]}</p>}
                    </Confirm>
                )}
                {kind === 'cache' && (
                    <Confirm
                        label="Empty this cache…"
                        question={`Empty the cache of ${node}?`}
                        answer="Empty the cache"
                        kind="danger"
                        work={async () => {
                            const { count } = await post<{ count: number }>(pathOf('entries', id, 'empty'));
                            onReset(`The cache of ${node} is empty. Entries removed: ${grouped(count)}.`);
                        }}
                    >
                        <p>All its keys{user && ' for this user'} are removed, and each is called for again.</p>
                    </Confirm>
                )}
            </div>
            {value && (
                <Section title="Value">
                    <Message message={value} label="the value" />
                </Section>
            )}
        </>
    );
}

export function State({ query, dev }: { query: Query; dev: DevView | undefined }): JSX.Element {
    const { id, search, kind = '' } = query;
    const [changes, setChanges] = useState(0);
    const [done, setDone] = useState<{ path: string; said: string }>();
    const path = listPath('entries', query, 'kind');
    const found = useView<Page<EntryRow>>(path, { key: changes, every: () => dev && 2000 });
    // It is not read again by itself, since a reset must be of the entry that was looked at.
    const entry = useView<EntryView>(id && pathOf('entries', id), { key: changes });
    const tabs = Object.entries(KINDS).map(([own, { name }]) => ({
        name,
        href: linkTo('state', { kind: own, search }),
        current: own === kind,
    }));
    const itemOf = (row: EntryRow): Item => ({
        href: linkWith({ id: row.id }),
        current: row.id === id,
        title: titleOf(row),
        aside: <Badge word={row.state ?? row.kind} />,
        line: [titleOf(row) !== row.node && row.node, row.user, row.local && 'trial run', row.preview]
            .filter(Boolean)
            .join(' · '),
    });
    const onReset = (said: string): void => {
        setDone({ path, said });
        amend({ id: undefined });
        setChanges(changes + 1);
    };
    const none = search ? `No name has “${search}” in it, and no key starts so.` : 'There are none.';
    const list = (
        <>
            <Search label="A name, or the start of a key" value={search} />
            {done?.path === path && id === undefined && (
                <p class="notice good" role="status">
                    {done.said}
                </p>
            )}
            <StoredList loaded={found} query={query} itemOf={itemOf} none={none} />
        </>
    );
    return (
        <>
            <div class="bar">
                <Tabs label="Kinds" tabs={tabs} />
                <button class="small" onClick={() => setChanges(changes + 1)}>
                    Refresh
                </button>
            </div>
            <Split label="Entries" chosen={id} list={list}>
                {id ? (
                    <Awaited loaded={entry}>{(view) => <Entry key={id} entry={view} onReset={onReset} />}</Awaited>
                ) : (
                    <Empty>{KINDS[kind]?.meaning}</Empty>
                )}
            </Split>
        </>
    );
}
