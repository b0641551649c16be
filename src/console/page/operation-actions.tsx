import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FieldView, OperationView, StartView } from '../views';
import { Confirm } from './confirm';
import { pathOf, post, useDraft } from './data';
import { Editor, Failure } from './parts';

export interface ActionProps {
    readonly operation: OperationView;
    readonly onChange: () => void;
}

interface TextProps {
    readonly label: string;
    readonly hint?: string;
    readonly required?: boolean;
    readonly choices?: readonly string[];
    readonly value: string;
    readonly onChange: (value: string) => void;
}

function Text({ label, hint, required, choices, value, onChange }: TextProps): JSX.Element {
    const onInput = ({ currentTarget }: { currentTarget: { value: string } }): void => onChange(currentTarget.value);
    return (
        <div class="stack tight">
            <label class="field">
                {label}
                {choices ? (
                    <select required={required} value={value} onChange={onInput}>
                        <option value="">(not given)</option>
                        {choices.map((choice) => (
                            <option>{choice}</option>
                        ))}
                    </select>
                ) : (
                    <input required={required} autocomplete="off" spellcheck={false} value={value} onInput={onInput} />
                )}
            </label>
            {hint && <small>{hint}</small>}
        </div>
    );
}

type Typed = Readonly<Record<string, string>>;

/** Each value goes as text, which the worker reads as it reads a callback's. An empty field is left out. */
function dataOf(fields: readonly FieldView[], typed: Typed): string {
    const given = fields.flatMap(({ name, multiple }) => {
        const text = Object.hasOwn(typed, name) ? typed[name] : '';
        return text ? [[name, multiple ? text.split('\n').filter(Boolean) : text] as const] : [];
    });
    return JSON.stringify(Object.fromEntries(given));
}

function Declared({
    field,
    typed,
    onChange,
}: {
    field: FieldView;
    typed: Typed;
    onChange: (typed: Typed) => void;
}): JSX.Element {
    const { name, type, required, multiple, choices = type === 'boolean' ? ['true', 'false'] : undefined } = field;
    const hint = [type, required && 'required', multiple && 'one a line', multiple && choices?.join(', ')];
    const shared = {
        label: name,
        hint: hint.filter(Boolean).join(' · '),
        value: (Object.hasOwn(typed, name) && typed[name]) || '',
        onChange: (value: string): void => onChange({ ...typed, [name]: value }),
    };
    return multiple || type === 'table' ? <Editor {...shared} /> : <Text {...shared} choices={choices} />;
}

export function WaitActions({ operation: { id, node, caseId, state, fields }, onChange }: ActionProps): JSX.Element {
    const [json, setJson] = useDraft(`data:${id}`, '{}');
    const [typed, setTyped] = useDraft<Typed>(`fields:${id}`, {});
    const data = fields ? dataOf(fields, typed) : json;
    const sequel = (how: string): JSX.Element => (
        <p>
            The message of case <code>{caseId}</code> goes on from <code>{node}</code> {how}
            {state === 'abandoned' && ', but only once it has been resumed'}. A later callback is refused.
        </p>
    );
    return (
        <div class="row">
            <Confirm
                label="Complete…"
                question="Complete this wait?"
                answer="Complete the wait"
                kind="primary"
                work={() => post(pathOf('waits', id, 'complete'), { data }).then(onChange)}
            >
                {sequel('as if its callback had come')}
                {fields?.map((field) => <Declared field={field} typed={typed} onChange={setTyped} />) ?? (
                    <Editor
                        label="Data"
                        hint="A JSON object. Its fields merge into the message."
                        value={json}
                        onChange={setJson}
                    />
                )}
            </Confirm>
            <Confirm
                label="Cancel…"
                question="Cancel this wait?"
                answer="Cancel the wait"
                kind="danger"
                work={() => post(pathOf('waits', id, 'cancel')).then(onChange)}
            >
                {sequel('with the outcome fail')}
            </Confirm>
        </div>
    );
}

export function Resume({ operation, onChange }: ActionProps): JSX.Element {
    const { id, caseId, ending, resume, obstacle, starts = [] } = operation;
    const [start, setStart] = useState<StartView>(resume ?? starts[0] ?? { topology: '', node: '' });
    return (
        <>
            <Failure error={obstacle && `The message has not been resumed. ${obstacle}`} />
            {!obstacle && (
                <p class="notice warn">
                    Nothing comes for this message, even once the wait has ended, until you resume it.
                </p>
            )}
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
                    {starts.length > 0 && (
                        <div class="row">
                            <small>Known to lead there:</small>
                            {starts.map((known) => (
                                <button type="button" class="small" onClick={() => setStart(known)}>
                                    {known.node} in {known.topology}
                                </button>
                            ))}
                        </div>
                    )}
                    <Text
                        label="Topology"
                        required
                        value={start.topology}
                        onChange={(topology) => setStart({ ...start, topology })}
                    />
                    <Text
                        label="Start node"
                        required
                        value={start.node}
                        onChange={(node) => setStart({ ...start, node })}
                    />
                </Confirm>
            </div>
        </>
    );
}

export function Settle({ operation: { id, obstacle }, onChange }: ActionProps): JSX.Element {
    const [note, setNote] = useDraft(`note:${id}`, '');
    const [value, setValue] = useDraft(`value:${id}`, '');
    const settle = (fields: object): Promise<void> =>
        post(pathOf('uncertain', id, 'settle'), { ...fields, note }).then(onChange);
    const noteField = (
        <Text label="Note" hint="How you know, for whoever looks later." value={note} onChange={setNote} />
    );
    return (
        <>
            <p class="notice warn">Ask the other system whether it got this call, before anyone retries the message.</p>
            <Failure error={obstacle} />
            <div class="row">
                {obstacle === undefined && (
                    <Confirm
                        label="It happened…"
                        question="Settle this call as happened?"
                        answer="Settle as happened"
                        kind="primary"
                        work={() => settle({ happened: true, value })}
                    >
                        <p>
                            When its message comes again, by a retry from the trash, it goes on as ok and nothing is
                            sent.
                        </p>
                        {noteField}
                        <Editor
                            label="Value"
                            hint="Optional JSON: what the node would have given, such as the payment's id. Without it the message goes on as it is."
                            value={value}
                            onChange={setValue}
                        />
                    </Confirm>
                )}
                <Confirm
                    label="It did not happen…"
                    question="Settle this call as not happened?"
                    answer="Settle as not happened"
                    kind="danger"
                    work={() => settle({ happened: false })}
                >
                    <p>When its message comes again, by a retry from the trash, the call is sent.</p>
                    {noteField}
                </Confirm>
            </div>
        </>
    );
}
