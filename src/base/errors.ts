/**
 * - `input`: the message is at fault, and nothing was sent.
 * - `configuration`: a setting or credential is missing or wrong, and nothing was sent.
 * - `value`: an expression, path or transformer could not handle its data.
 * - `store`: the store did not answer; the same step may work later.
 */
export type ErrorCode = 'input' | 'configuration' | 'value' | 'store';

/** A failure whose message is a sentence for the user. Callers branch on `code`. */
export class EffectError extends Error {
    public override readonly name: string = 'EffectError';

    public constructor(
        public readonly code: ErrorCode,
        message: string,
        options?: ErrorOptions,
    ) {
        super(message, options);
    }
}

/** A mistake in a template, expression or path, at a zero-based offset into its source. */
export class SourceError extends Error {
    public override readonly name = 'SourceError';

    public constructor(
        message: string,
        public readonly offset = 0,
    ) {
        super(message);
    }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is EffectError {
    return error instanceof EffectError && codes.includes(error.code);
}

// Errors from Node's own modules fail `instanceof Error` across realms, so read the property.
export function messageOf(error: unknown): string {
    const message = (error as { message?: unknown } | null | undefined)?.message;
    return typeof message === 'string' && message !== '' ? message : (systemCodeOf(error) ?? String(error));
}

/** The `code` of a system or driver error, such as `ECONNREFUSED`. */
export function systemCodeOf(error: unknown): string | undefined {
    const code = (error as { code?: unknown } | null | undefined)?.code;
    return typeof code === 'string' ? code : undefined;
}

/** `text` with a full stop, unless it already ends as a sentence does. */
export function asSentence(text: string): string {
    return /[.!?]$/.test(text) ? text : `${text}.`;
}
