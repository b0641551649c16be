import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { HeldRow, HeldView } from '../dev/views';
import { PAGE_SIZE } from '../views';
import { linkTo, linkWith, pageIn, type Query } from './address';
import { Confirm } from './confirm';
import { pathOf, post, useAction, useDraft, useView } from './data';
import { Items, Pager, Search, Split } from './lists';
import { Awaited, Badge, Editor, Empty, Facts, Failure, given, Headers, Message, Settings, Time } from './parts';
import { hasWords, indentJson } from './text';

function KindOf({ type }: Pick<HeldRow, 'type'>): JSX.Element {
    return <Badge word={type === 'trash' ? type : 'user task'} />;
}

function Held({ held, onDone }: { held: HeldView; onDone: (sentence: JSX.Element) => void }): JSX.Element {
    const { id, type, node, topology, at, reason, application, message } = held;
    const shown = indentJson(message.body);
    const [edited, setEdited] = useDraft<string | undefined>(`held:${id}`, undefined);
    const [settings, setSettings] = useDraft(`settings:${application}`, '');
    const isEdited = edited !== undefined && edited !== shown;
    const { run, busy, error } = useAction();
    const runLink = linkTo('topologies', { id: topology, run: held.run.id });
    const decide = async (action: string, done: string, fields?: object): Promise<void> => {
        await post(pathOf('held', id, action), fields);
        onDone(
            <>
                {done} <a href={runLink}>See the run</a>
            </>,
        );
    };
    const pairs = [
        ['Run', <a href={runLink}>{topology}</a>],
        ['Since', <Time at={at} />],
        ['Reason', reason],
        ['Accepting', type === 'trash' ? 'sends the message to its node again' : 'sends the message on'],
    ] as const;
    return (
        <>
            <header class="row">
                <h2 class="code">{node}</h2>
                <KindOf type={type} />
            </header>
            <Facts pairs={given(pairs)} />
            {message.cut ? (
                <Message message={message} label="the message" />
            ) : (
                <Editor
                    label="Message"
                    hint="A masked value that you leave alone keeps its secret."
                    value={edited ?? shown}
                    onChange={setEdited}
                />
            )}
            <Settings applications={application ? [application] : []} value={settings} onChange={setSettings} />
            <Failure error={error} />
            <div class="row">
                <button
                    class="primary"
                    aria-busy={busy}
                    onClick={() =>
                        run(() => decide('accept', 'Accepted.', { body: isEdited ? edited : undefined, settings }))
                    }
                >
                    {isEdited ? 'Accept with changes' : 'Accept'}
                </button>
                <Confirm
                    label="Reject…"
                    question="Reject this message?"
                    answer="Reject the message"
                    kind="danger"
                    work={() => decide('reject', 'Rejected.')}
                >
                    <p>Its branch ends here, and the message is dropped.</p>
                </Confirm>
            </div>
            {!message.cut && <Headers pairs={message.headers} />}
        </>
    );
}

function HeldList({ all, query }: { all: readonly HeldRow[]; query: Query }): JSX.Element {
    const page = pageIn(query);
    const rows = all.filter(({ node, topology, reason, excerpt }) =>
        hasWords(`${node} ${topology} ${reason} ${excerpt}`, query.search),
    );
    const items = rows
        .slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
        .map(({ id, type, node, topology, at, reason, excerpt }) => ({
            href: linkWith({ id }),
            current: id === query.id,
            title: node,
            aside: <KindOf type={type} />,
            line: (
                <>
                    {topology} · <Time at={at} />
                    <span class="line">{reason}</span>
                    <span class="line code">{excerpt}</span>
                </>
            ),
        }));
    return (
        <>
            {rows.length === 0 ? (
                <Empty>
                    {all.length > 0
                        ? `None matches “${query.search}”.`
                        : 'No user task is open, and the trash is empty.'}
                </Empty>
            ) : (
                <Items key={page} items={items} />
            )}
            <Pager page={page} size={PAGE_SIZE} total={rows.length} />
        </>
    );
}

export function Tasks({ query }: { query: Query }): JSX.Element {
    const [done, setDone] = useState<{ id: string; sentence: JSX.Element }>();
    const rows = useView<HeldRow[]>('held', { key: done, every: () => 1000 });
    const held = useView<HeldView>(query.id && pathOf('held', query.id));
    const chosen = (
        <Awaited loaded={held}>
            {(view) => <Held key={view.id} held={view} onDone={(sentence) => setDone({ id: view.id, sentence })} />}
        </Awaited>
    );
    return (
        <Split
            label="Tasks and trash"
            chosen={query.id}
            list={
                <>
                    <Search label="Search tasks and trash" value={query.search} />
                    <Awaited loaded={rows}>{(view) => <HeldList all={view} query={query} />}</Awaited>
                </>
            }
        >
            {!query.id && (
                <Empty>
                    Messages of local runs stop here at a user task, or when they fail with no route. Accept, edit or
                    reject them.
                </Empty>
            )}
            {query.id &&
                (done?.id === query.id ? (
                    <p class="notice good" role="status">
                        {done.sentence}
                    </p>
                ) : (
                    chosen
                ))}
        </Split>
    );
}
