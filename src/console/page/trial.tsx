import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { TrialView } from '../dev/views';
import type { NodeView, ParameterView } from '../views';
import { linkTo } from './address';
import { pathOf, post, useAction, useView } from './data';
import { Stanzas } from './node';
import { Awaited, Badge, Editor, Failure, Message, Section, submitting } from './parts';
import { fieldAsJson, indentJson } from './text';

type Typed = ReadonlyMap<string, string>;

function choicesOf({ type, values }: ParameterView): readonly string[] | undefined {
    return values ?? (type === 'boolean' ? ['true', 'false'] : undefined);
}

/** An empty field is left out. */
function bodyOf(parameters: readonly ParameterView[], typed: Typed): string {
    const fields = parameters.flatMap((parameter) => {
        const text = typed.get(parameter.name);
        return text
            ? `${JSON.stringify(parameter.name)}:${choicesOf(parameter) ? text : fieldAsJson(text, parameter.type)}`
            : [];
    });
    return `{${fields.join(',')}}`;
}

function Field({
    parameter,
    value = '',
    onChange,
}: {
    parameter: ParameterView;
    value?: string;
    onChange: (value: string) => void;
}): JSX.Element {
    const { name, type, description } = parameter;
    const choices = choicesOf(parameter);
    const onInput = ({ currentTarget }: { currentTarget: { value: string } }): void => onChange(currentTarget.value);
    return (
        <label class="field">
            <span class="code">{name}</span>
            {choices ? (
                <select value={value} onChange={onInput}>
                    <option value="">(not given)</option>
                    {choices.map((choice) => (
                        <option>{choice}</option>
                    ))}
                </select>
            ) : (
                <input value={value} autocomplete="off" spellcheck={false} onInput={onInput} />
            )}
            <small>{[type !== 'any' && type, parameter.need, description].filter(Boolean).join(' · ')}</small>
        </label>
    );
}

function Result({ trial, node }: { trial: TrialView; node: NodeView }): JSX.Element {
    const { state, requests, reply, ending, dryRun } = trial;
    const stanzas = node.effect?.stanzas ?? [];
    const waits = state === 'waiting' || ending?.outcome === 'waiting';
    return (
        <>
            <div class="verdict stack tight" role="status">
                <p>
                    <Badge word={ending?.outcome ?? state} /> {ending?.sequel ?? trial.pause}{' '}
                    {waits && <a href={linkTo('operations', { search: node.id })}>See its wait</a>}
                </p>
                {ending?.reason && <p>{ending.reason}</p>}
            </div>
            {requests.map(({ title, request }) => (
                <Section title={dryRun ? 'It would send' : 'Request'}>
                    {title && <p class="code">{title}</p>}
                    <Message message={request} label="the request" open={dryRun} />
                </Section>
            ))}
            {reply && (
                <Section title={`Reply: status ${reply.status}`}>
                    <Message message={reply.message} label="the reply" />
                </Section>
            )}
            {reply && (
                <Section title="Stanzas">
                    <Stanzas stanzas={stanzas} matched={reply.stanza ?? stanzas.length} />
                </Section>
            )}
            {ending?.message && (
                <Section title="What goes on">
                    <Message message={ending.message} label="the message" />
                </Section>
            )}
        </>
    );
}

export function Trial({ node }: { node: NodeView }): JSX.Element {
    const { effect } = node;
    const parameters = effect?.parameters ?? [];
    const hasForm = parameters.length > 0 && effect?.takesText === false;
    const [typed, setTyped] = useState<Typed>(new Map());
    /** The whole message, when it is typed instead of the form. */
    const [whole, setWhole] = useState(hasForm && !effect.readsBody ? undefined : effect?.takesText ? '' : '{}');
    const [settings, setSettings] = useState('');
    const [dryRun, setDryRun] = useState(effect?.phase === 'after');
    const [id, setId] = useState<string>();
    const trial = useView<TrialView>(id && pathOf('trials', id), {
        every: (view) => (view && view.state !== 'done' ? 300 : undefined),
    });
    const { run, busy, error } = useAction();
    const start = async (): Promise<void> => {
        setId(undefined);
        setId(
            (
                await post<{ id: string }>(pathOf('nodes', node.id, 'try'), {
                    body: whole ?? bodyOf(parameters, typed),
                    dryRun,
                    settings,
                })
            ).id,
        );
    };
    return (
        <>
            <form class="stack" onSubmit={submitting(() => trial.view?.state !== 'running' && run(start))}>
                {whole === undefined ? (
                    <div class="fields">
                        {parameters.map((parameter) => (
                            <Field
                                parameter={parameter}
                                value={typed.get(parameter.name)}
                                onChange={(value) => setTyped((earlier) => new Map(earlier).set(parameter.name, value))}
                            />
                        ))}
                    </div>
                ) : (
                    <Editor
                        label="Message"
                        hint={parameters
                            .map(({ name, binding }) => (binding ? `${name} from ${binding}` : name))
                            .join(' · ')}
                        value={whole}
                        onChange={setWhole}
                    />
                )}
                {effect?.application !== undefined && (
                    <Editor
                        label={`Settings of ${effect.application}`}
                        hint="A JSON object. It stands in for every user's install until dev stops."
                        value={settings}
                        onChange={setSettings}
                    />
                )}
                <div class="row">
                    <button class="primary" aria-busy={busy}>
                        {dryRun ? 'Show the request' : 'Send'}
                    </button>
                    {effect && (
                        <label class="row check">
                            <input
                                type="checkbox"
                                checked={dryRun}
                                onChange={(event) => setDryRun(event.currentTarget.checked)}
                            />{' '}
                            Dry run
                        </label>
                    )}
                    {hasForm && (
                        <button
                            type="button"
                            class="small apart"
                            onClick={() =>
                                setWhole(whole === undefined ? indentJson(bodyOf(parameters, typed)) : undefined)
                            }
                        >
                            {whole === undefined ? 'Edit as JSON' : 'Use the form'}
                        </button>
                    )}
                </div>
                {!dryRun && effect?.phase === 'after' && (
                    <p class="notice warn">This is an after effect. Without the dry run it really happens.</p>
                )}
                <Failure error={error} />
            </form>
            {id && <Awaited loaded={trial}>{(view) => <Result trial={view} node={node} />}</Awaited>}
        </>
    );
}
