import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { OperationView } from '../views';
import { amend, linkTo } from './address';
import { Confirm } from './confirm';
import { pathOf, post, useView } from './data';
import { Awaited, Badge, Editor, Facts, Message, Section, Time } from './parts';

const ENDINGS: Readonly<Record<string, string>> = {
    callback: 'by its callback',
    error: 'by a callback that reported an error',
    operator: 'completed by an operator',
    cancelled: 'cancelled',
    timeout: 'at its deadline',
    unstarted: 'its starting call failed',
};

interface ActionProps {
    readonly operation: OperationView;
    readonly onChange: () => void;
}

function WaitActions({ operation: { id, caseId }, onChange }: ActionProps): JSX.Element {
    const [data, setData] = useState('{}');
    return (
        <div class="row">
            <Confirm
                label="Complete…"
                question="Complete this wait?"
                answer="Complete the wait"
                kind="primary"
                work={() => post(pathOf('waits', id, 'complete'), { data }).then(onChange)}
            >
                <p>
                    The message of case <code>{caseId}</code> goes on as if its callback had come. A later callback is
                    refused.
                </p>
                <Editor
                    label="Data"
                    hint="A JSON object. Its fields merge into the message."
                    value={data}
                    onChange={setData}
                />
            </Confirm>
            <Confirm
                label="Cancel…"
                question="Cancel this wait?"
                answer="Cancel the wait"
                kind="danger"
                work={() => post(pathOf('waits', id, 'cancel')).then(onChange)}
            >
                <p>
                    The message of case <code>{caseId}</code> goes on with the outcome fail. A later callback is
                    refused.
                </p>
            </Confirm>
        </div>
    );
}

function Resume({ operation: { id, caseId, ending, resume }, onChange }: ActionProps): JSX.Element {
    const [start, setStart] = useState(resume ?? { topology: '', node: '' });
    const field = (label: string, name: keyof typeof start): JSX.Element => (
        <label class="field">
            {label}
            <input
                required
                spellcheck={false}
                value={start[name]}
                onInput={(event) => setStart({ ...start, [name]: event.currentTarget.value })}
            />
        </label>
    );
    return (
        <>
            <p class="notice warn">
                Nothing comes for this message, even once the wait has ended, until you resume it.
            </p>
            <div class="row">
                <Confirm
                    label="Resume…"
                    question="Resume this message?"
                    answer="Resume the message"
                    kind="primary"
                    work={() => post(pathOf('waits', id, 'resume'), start).then(onChange)}
                >
                    <p>
                        The message of case <code>{caseId}</code> goes on as a new run
                        {ending ? '' : ' when its wait ends'}. The start node must lead straight to the waiting node.
                    </p>
                    {field('Topology', 'topology')}
                    {field('Start node', 'node')}
                </Confirm>
            </div>
        </>
    );
}

function CallActions({ operation: { id }, onChange }: ActionProps): JSX.Element {
    const dismiss = async (): Promise<void> => {
        await post(pathOf('uncertain', id, 'dismiss'));
        amend({ id: undefined });
        onChange();
    };
    return (
        <div class="row">
            <Confirm
                label="Dismiss…"
                question="Dismiss this call?"
                answer="Dismiss the call"
                kind="danger"
                work={dismiss}
            >
                <p>
                    Do this once the other side has told you whether it happened. The call leaves this list with its
                    message, and nothing is sent.
                </p>
            </Confirm>
        </div>
    );
}

function Details({ operation, onChange }: ActionProps): JSX.Element {
    const { id, node, caseId, state, at, deadline, ending, local, facts, message, data } = operation;
    const isCall = state === 'uncertain';
    const when = (time: number): JSX.Element => (
        <>
            {new Date(time).toLocaleString()}{' '}
            <span class="quiet">
                (<Time at={time} />)
            </span>
        </>
    );
    const pairs = [
        [
            'Node',
            <a class="code" href={linkTo('catalogue', { id: node })}>
                {node}
            </a>,
        ],
        [isCall ? 'Since' : 'Opened', when(at)],
        ['Deadline', deadline && !ending && when(deadline)],
        ['Ended', ending && ENDINGS[ending]],
        ...facts,
        ['Id', <code>{id}</code>],
    ] as const;
    return (
        <>
            <header class="row" role="status">
                <h2 class="code">{caseId}</h2>
                <Badge word={state} />
                {local && <Badge word="trial run" />}
            </header>
            <Facts pairs={pairs.filter(([, value]) => value)} />
            {state === 'abandoned' && <Resume key={id} operation={operation} onChange={onChange} />}
            {isCall && <CallActions operation={operation} onChange={onChange} />}
            {!isCall && !ending && state !== 'early' && <WaitActions operation={operation} onChange={onChange} />}
            {state !== 'early' && (
                <Section title="Message">
                    <Message message={message} label="the message" />
                </Section>
            )}
            {data && (
                <Section title="Data from callbacks">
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
        view?.state === 'answered' ? 1000 : undefined;
    const loaded = useView<OperationView>(pathOf(isCall ? 'uncertain' : 'waits', id), { key: changes, every });
    return <Awaited loaded={loaded}>{(view) => <Details operation={view} onChange={onChange} />}</Awaited>;
}
