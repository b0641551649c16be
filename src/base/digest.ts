import { hash } from 'node:crypto';

/** 128 bits that stand for `parts`. Stored keys are made with it, so it must never change. */
export function digest(...parts: (string | number)[]): string {
    return hash('sha256', parts.join('\n')).slice(0, 32);
}
