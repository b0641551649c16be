import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { MessageView, Pair } from '../views';
import type { Loaded } from './data';
import { indentJson, relativeTime } from './text';

export interface Children {
    readonly children?: ComponentChildren;
}

const TONES: Readonly<Record<string, string>> = {
    ...Object.fromEntries(['ok', 'finished', 'started', 'delivered', 'accepted'].map((word) => [word, 'good'])),
    ...Object.fromEntries(
        ['fail', 'failed', 'trash', 'abandoned', 'uncertain', 'expired', 'refused', 'unfinished'].map((word) => [
            word,
            'bad',
        ]),
    ),
    ...Object.fromEntries(
        ['timeout', 'repeat', 'overdue', 'held', 'user task', 'rejected', 'no answer', 'writes'].map((word) => [
            word,
            'warn',
        ]),
    ),
    ...Object.fromEntries(
        ['waiting', 'running', 'open', 'wait', 'waits', 'matched', 'pending', 'kept'].map((word) => [word, 'info']),
    ),
};

export function toneOf(word: string): string {
    return TONES[word.replace(/,.*/, '')] ?? 'plain';
}

export function Badge({ word }: { word: string }): JSX.Element {
    return <span class={`badge ${toneOf(word)}`}>{word}</span>;
}

export function Failure({ error }: { error: string | undefined }): JSX.Element | null {
    return error === undefined ? null : (
        <p class="notice bad" role="alert">
            {error}
        </p>
    );
}

export function Empty({ children }: Children): JSX.Element {
    return <p class="empty">{children}</p>;
}

/** The view once it has come, and until then the truth. */
export function Awaited<View>({
    loaded,
    children,
}: {
    loaded: Loaded<View>;
    children: (view: View) => JSX.Element;
}): JSX.Element {
    const { view, error } = loaded;
    if (view === undefined && error === undefined) return <p class="empty loading">Loading…</p>;
    return (
        <>
            <Failure error={error} />
            {view !== undefined && children(view)}
        </>
    );
}

export function Section({ title, children }: Children & { title: string }): JSX.Element {
    return (
        <section>
            <h3>{title}</h3>
            {children}
        </section>
    );
}

export function Facts({
    pairs,
    code = false,
}: {
    pairs: readonly (readonly [string, ComponentChildren])[];
    code?: boolean;
}): JSX.Element {
    return (
        <dl class={code ? 'facts code' : 'facts'}>
            {pairs.map(([name, value]) => (
                <>
                    <dt>{name}</dt>
                    <dd>{value}</dd>
                </>
            ))}
        </dl>
    );
}

/** The facts that have a value. */
export function given<Fact extends readonly [string, ComponentChildren]>(pairs: readonly Fact[]): Fact[] {
    return pairs.filter(([, value]) => value);
}

export function Table({ heads, children }: Children & { heads: readonly string[] }): JSX.Element {
    return (
        <div class="scrolls">
            <table>
                <thead>
                    <tr>
                        {heads.map((head) => (
                            <th scope="col">{head}</th>
                        ))}
                    </tr>
                </thead>
                <tbody>{children}</tbody>
            </table>
        </div>
    );
}

export function Time({ at }: { at: number }): JSX.Element {
    const date = new Date(at);
    return (
        <time dateTime={date.toJSON()} title={date.toLocaleString()}>
            {relativeTime(at)}
        </time>
    );
}

/** The date and time, and how long ago that is. */
export function Moment({ at }: { at: number }): JSX.Element {
    return (
        <>
            {new Date(at).toLocaleString()}{' '}
            <span class="quiet">
                (<Time at={at} />)
            </span>
        </>
    );
}

export function Code({ text, label }: { text: string; label: string }): JSX.Element {
    const [copied, setCopied] = useState<string>();
    const copy = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
        // Over plain HTTP a page has no clipboard, and the selection is left for Ctrl-C.
        getSelection()?.selectAllChildren(currentTarget.nextElementSibling ?? currentTarget);
        if (isSecureContext) void navigator.clipboard.writeText(text).then(() => setCopied(text));
    };
    return (
        <div class="codebox">
            <button type="button" class="small" aria-label={`Copy ${label}`} onClick={copy}>
                {copied === text ? 'Copied' : isSecureContext ? 'Copy' : 'Select'}
            </button>
            <pre tabIndex={0}>{text}</pre>
        </div>
    );
}

export function Headers({ pairs, open }: { pairs: readonly Pair[]; open?: boolean }): JSX.Element | null {
    return pairs.length === 0 ? null : (
        <details open={open}>
            <summary>Headers ({pairs.length})</summary>
            <Facts pairs={pairs} code />
        </details>
    );
}

export function Message({
    message,
    label,
    open,
}: {
    message: MessageView;
    label: string;
    open?: boolean;
}): JSX.Element {
    return (
        <div class="stack tight">
            {message.body === '' ? (
                <p class="quiet">No body.</p>
            ) : (
                <Code text={indentJson(message.body)} label={label} />
            )}
            {message.cut && <p class="quiet">The body is long, and only its beginning is shown.</p>}
            <Headers pairs={message.headers} open={open} />
        </div>
    );
}

interface EditorProps {
    readonly label: string;
    readonly hint?: string;
    readonly value: string;
    readonly onChange: (value: string) => void;
}

export function Editor({ label, hint, value, onChange }: EditorProps): JSX.Element {
    const rows = Math.min(18, Math.max(3, value.split('\n').length));
    return (
        <div class="stack tight">
            <label class="field">
                {label}
                <textarea
                    rows={rows}
                    spellcheck={false}
                    value={value}
                    onInput={(event) => onChange(event.currentTarget.value)}
                />
            </label>
            {hint !== undefined && <small>{hint}</small>}
        </div>
    );
}

export function Settings({
    applications,
    ...editor
}: { applications: readonly string[] } & Pick<EditorProps, 'value' | 'onChange'>): JSX.Element | null {
    const hint =
        "There is no admin here. This JSON object stands in for every user's install until dev stops. " +
        'With OAuth2, give "accessToken" too.';
    return applications.length === 0 ? null : (
        <Editor label={`Settings of ${applications.join(', ')}`} hint={hint} {...editor} />
    );
}

/** A form's `onSubmit` that keeps the browser on the page. */
export function submitting(work: () => void): (event: Event) => void {
    return (event) => {
        event.preventDefault();
        work();
    };
}
