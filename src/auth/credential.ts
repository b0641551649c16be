import { EffectError } from '../base/errors';
import type { Secrets } from '../base/secrets';
import type { HttpResponse } from '../http/types';
import { toText } from '../language/json';
import type { Scope } from '../language/scope';
import type { Template } from '../language/template';
import type { AuthenticatorContext } from './define';

/** Gives a credential's text, or throws: never a blank that would make the request anonymous. */
export type Credential = (caller: Scope) => string;

export type CredentialContext = Pick<AuthenticatorContext, 'name' | 'site' | 'secrets'>;

/** For a credential that may be shown, such as a user name. A blank one is a warning now and a failure on use. */
export function required(template: Template | null | undefined, key: string, context: CredentialContext): Credential {
    const opening = `"${context.name}" has no "${key}"`;
    const constant = template?.constant;
    if (!template || constant?.trim() === '') {
        context.site.at(key).warn(`${opening}. Whatever needs it will fail.`, 'key');
        return () => {
            throw new EffectError('configuration', `${opening}, so nothing was sent.`);
        };
    }
    if (constant !== undefined) return () => constant;
    return (caller) => {
        let text = '';
        for (const part of template.parts) {
            const piece = typeof part === 'string' ? part : toText(part.read(caller));
            if (typeof part !== 'string' && part.fixed === undefined && piece.trim() === '') {
                throw new EffectError('configuration', `${opening}: ${part.source} is empty, so nothing was sent.`);
            }
            text += piece;
        }
        return text;
    };
}

/** As `required`, and a value that differs by user is masked too. */
export function requiredSecret(
    template: Template | null | undefined,
    key: string,
    context: CredentialContext,
): Credential {
    const read = required(template, key, context);
    if (template?.constant !== undefined) return read;
    return (caller) => {
        const text = read(caller);
        context.secrets.addTemporary(text);
        return text;
    };
}

/** Masks a proof that is new for each request. Only a refusal is shown to anyone, so other replies pay nothing. */
export async function maskIfRefused(
    sent: Promise<HttpResponse>,
    proof: string,
    secrets: Secrets,
): Promise<HttpResponse> {
    const response = await sent;
    if (response.status >= 300) secrets.addTemporary(proof);
    return response;
}
