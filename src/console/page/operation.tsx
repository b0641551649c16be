import type { JSX } from 'preact';
import type { OperationView } from '../views';
import { linkTo } from './address';
import { pathOf, useView } from './data';
import { type ActionProps, Resume, Settle, WaitActions } from './operation-actions';
import { Awaited, Badge, Facts, given, Message, Moment, Section } from './parts';

const ENDINGS: Readonly<Record<string, string>> = {
    callback: 'by its callback',
    error: 'by a callback that reported an error',
    operator: 'completed by an operator',
    cancelled: 'cancelled',
    timeout: 'at its deadline',
    unstarted: 'its starting call failed',
};

function Details({ operation, onChange }: ActionProps): JSX.Element {
    const { id, node, caseId, state, at, deadline, ending, local, facts, message, data, sent, obstacle, isResuming } =
        operation;
    const isCall = state === 'uncertain' || state === 'settled';
    const pairs = [
        [
            'Node',
            <a class="code" href={linkTo('catalogue', { id: node })}>
                {node}
            </a>,
        ],
        [isCall ? (operation.isSentAt ? 'Sent' : 'Noticed') : 'Opened', <Moment at={at} />],
        ['Deadline', deadline && !ending && <Moment at={deadline} />],
        ['Ended', ending && ENDINGS[ending]],
        ...facts,
        ['Steps', isCall && <a href={linkTo('cases', { id: caseId })}>All that this case has sent</a>],
        ['Id', <code>{id}</code>],
    ] as const;
    return (
        <>
            <header class="row" role="status">
                <h2 class="code">{caseId}</h2>
                <Badge word={state} />
                {state === 'settled' && ending && <Badge word={ending} />}
                {local && <Badge word="trial run" />}
            </header>
            <Facts pairs={given(pairs)} />
            {isResuming && !obstacle && (
                <p class="notice warn">The message is being resumed, and has not come to its node yet.</p>
            )}
            {!isCall && (state === 'abandoned' || obstacle) && (
                <Resume key={id} operation={operation} onChange={onChange} />
            )}
            {state === 'uncertain' && <Settle operation={operation} onChange={onChange} />}
            {operation.sequel && <p class="notice warn">{operation.sequel}</p>}
            {sent && (
                <Section title="What was sent">
                    {sent.title && <p class="code">{sent.title}</p>}
                    <Message message={sent.request} label="the request" />
                </Section>
            )}
            {!isCall && !ending && state !== 'early' && <WaitActions operation={operation} onChange={onChange} />}
            {state !== 'early' && (
                <Section title="Message">
                    <Message message={message} label="the message" />
                </Section>
            )}
            {data && (
                <Section title="Data that joins the message">
                    <Message message={data} label="the data" />
                </Section>
            )}
        </>
    );
}

export function Operation({
    id,
    isCall,
    changes,
    onChange,
}: {
    id: string;
    isCall: boolean;
    changes: number;
    onChange: () => void;
}): JSX.Element {
    const every = (view: OperationView | undefined): number | undefined =>
        view === undefined || view.state === 'finished' || view.state === 'settled' ? undefined : 1000;
    const loaded = useView<OperationView>(pathOf(isCall ? 'uncertain' : 'waits', id), { key: changes, every });
    return <Awaited loaded={loaded}>{(view) => <Details operation={view} onChange={onChange} />}</Awaited>;
}
