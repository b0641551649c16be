import type { JSX } from 'preact';
import { useId, useRef } from 'preact/hooks';
import { useAction } from './data';
import { type Children, Failure, submitting } from './parts';

interface ConfirmProps extends Children {
    readonly label: string;
    readonly question: string;
    /** The words on the button that does it. */
    readonly answer: string;
    readonly kind: 'primary' | 'danger';
    readonly work: () => Promise<void>;
}

/** A button for what cannot be taken back. Its dialog stays open when the work fails. */
export function Confirm({ label, question, answer, kind, work, children }: ConfirmProps): JSX.Element {
    const dialog = useRef<HTMLDialogElement>(null);
    const heading = useId();
    const { run, busy, error, forget } = useAction();
    const close = (): void => dialog.current?.close();
    return (
        <>
            <button type="button" class={kind} onClick={() => dialog.current?.showModal()}>
                {label}
            </button>
            <dialog ref={dialog} aria-labelledby={heading} onClose={forget}>
                <form class="stack" onSubmit={submitting(() => run(() => work().then(close)))}>
                    <h2 id={heading}>{question}</h2>
                    {children}
                    <footer class="stack">
                        <Failure error={error} />
                        <div class="row end">
                            <button type="button" onClick={close}>
                                Go back
                            </button>
                            <button class={kind} aria-busy={busy}>
                                {answer}
                            </button>
                        </div>
                    </footer>
                </form>
            </dialog>
        </>
    );
}
