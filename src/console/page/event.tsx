import type { ComponentChildren, JSX } from 'preact';
import type { EventRow, EventView } from '../stored-views';
import { linkTo } from './address';
import { Confirm } from './confirm';
import { pathOf, post, useView } from './data';
import { Awaited, Badge, Facts, given, Message, Moment, Section } from './parts';

/** What became of it, in a few words. */
export function sequelOf({ state, start, wait, reason }: EventRow): string {
    const run = start && `“${start.topology}” at “${start.node}”`;
    const own = wait && `the wait at ${wait.node} for ${wait.caseId}`;
    const sequels: Record<string, string | undefined> = {
        pending: `Is to start ${run}`,
        started: `Started ${run}`,
        kept: `Is kept until ${own} opens`,
        delivered: `Ended ${own}`,
        expired: `Was kept for ${own}, which never opened`,
        ignored: 'No route took it',
        dismissed: 'An operator gave it up',
    };
    return sequels[state] ?? reason ?? '';
}

interface Props {
    readonly event: EventView;
    readonly isDev: boolean;
    readonly onChange: () => void;
}

function Actions({ event: { id, state, run }, onChange }: Props): JSX.Element {
    const hasGoneOn = state === 'started' || state === 'delivered';
    const act = (action: string, fields?: object): Promise<void> =>
        post(pathOf('events', id, action), fields).then(onChange);
    return (
        <div class="row">
            <Confirm
                // A dialog that was opened for one state must not act on another.
                key={`${state} ${run?.id}`}
                label="Send again…"
                question="Send this event again?"
                answer="Send the event again"
                kind={hasGoneOn ? 'danger' : 'primary'}
                work={() => act('resend', { state, run: run?.id })}
            >
                <p>The event goes through its trigger's routes as they are now.</p>
                {hasGoneOn && (
                    <p class="notice warn">
                        It has {state === 'started' ? 'started a run' : 'ended a wait'} already. What followed happens a
                        second time, except for writes with a <code>once</code> key.
                    </p>
                )}
            </Confirm>
            {['pending', 'kept', 'failed', 'expired'].includes(state) && (
                <Confirm
                    label="Dismiss…"
                    question="Give this event up?"
                    answer="Dismiss the event"
                    kind="danger"
                    work={() => act('dismiss')}
                >
                    <p>It starts nothing and ends no wait, unless you send it again.</p>
                </Confirm>
            )}
        </div>
    );
}

function Details(props: Props): JSX.Element {
    const { id, node, eventId, user, state, local, at, start, run, wait, query, message } = props.event;
    const pairs: [string, ComponentChildren][] = [
        [
            'Trigger',
            <a class="code" href={linkTo('catalogue', { id: node })}>
                {node}
            </a>,
        ],
        ['User', user],
        ['Received', <Moment at={at} />],
        ['Route', sequelOf(props.event)],
        [
            'Run',
            run && (
                <span class="row">
                    <a class="code" href={linkTo('cases', { id: run.id })}>
                        {run.id}
                    </a>
                    {props.isDev && local && (
                        <a href={linkTo('topologies', { id: start?.topology, run: run.id })}>See it on the diagram</a>
                    )}
                </span>
            ),
        ],
        ['Wait', wait && <a href={linkTo('operations', { search: wait.caseId })}>Find the waits of this case</a>],
        ['Id', <code>{id}</code>],
    ];
    return (
        <>
            <header class="row" role="status">
                <h2 class="code">{eventId}</h2>
                <Badge word={state} />
                {local && <Badge word="trial run" />}
            </header>
            <Facts pairs={given(pairs)} />
            <Actions {...props} />
            {query.length > 0 && (
                <Section title="Query">
                    <Facts pairs={query} code />
                </Section>
            )}
            <Section title="Body">
                <Message message={message} label="the body" />
            </Section>
        </>
    );
}

export function StoredEvent({
    id,
    changes,
    ...rest
}: Omit<Props, 'event'> & { id: string; changes: number }): JSX.Element {
    const every = (view: EventView | undefined): number => (view?.state === 'pending' ? 1000 : 5000);
    const loaded = useView<EventView>(pathOf('events', id), { key: changes, every });
    return <Awaited loaded={loaded}>{(event) => <Details event={event} {...rest} />}</Awaited>;
}
