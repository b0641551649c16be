import { hash } from 'node:crypto';
import { isSameSecret } from '../../base/digest';
import { EffectError } from '../../base/errors';
import { isFixedKey } from '../../effects/receive/terms';
import { toText } from '../../language/json';
import { EMPTY_SCOPE, type Scope } from '../../language/scope';
import type { Wait } from '../../store/waits';
import type { WaitingNode } from './waiting-node';

export function hashOfKey(key: string): string {
    return hash('sha256', key);
}

/** The configured key for this message; undefined when none is configured. */
export function configuredKey({ receiver }: WaitingNode, scope: Scope): string | undefined {
    const { key } = receiver.terms;
    const text = key?.render(scope);
    // What is left without it, such as "shop-", is no secret.
    const blank = key?.placeholders.find(
        ({ fixed, isOptional, read }) =>
            fixed === undefined && isOptional !== true && toText(read(scope)).trim() === '',
    );
    if (blank === undefined && text?.trim() !== '') return text;
    const lack = blank === undefined ? 'is empty' : `has an empty ${blank.source}`;
    throw new EffectError('input', `The "key" of the wait ${lack} for this message, so anyone could call back.`);
}

/** What a wait remembers of its key. A node's own key is not remembered, so changing it revokes the old one. */
export function keyHashFor({ receiver, hasOwnUrls }: WaitingNode, key: string | undefined): string | null {
    const isNodeKey = receiver.terms.key !== undefined && isFixedKey(receiver.terms.key) && !hasOwnUrls;
    return key === undefined || isNodeKey ? null : hashOfKey(key);
}

/** Undefined when only a wait could tell, and there is none. */
export function isRightKey(
    { receiver, hasOwnUrls, needsKey }: WaitingNode,
    wait: Wait | undefined,
    given = '',
): boolean | undefined {
    const { key } = receiver.terms;
    if (wait?.keyHash && isSameSecret(wait.keyHash, hashOfKey(given))) return true;
    if (key !== undefined && isFixedKey(key)) return given !== '' && isSameSecret(key.render(EMPTY_SCOPE), given);
    if (key === undefined && !needsKey && !hasOwnUrls) return !wait?.keyHash;
    return wait === undefined ? undefined : false;
}
