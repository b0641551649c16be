import { EffectError } from '../../base/errors';

/** A run-time failure. The sentence names types and never repeats the data, which may be personal. */
export function fail(sentence: string): never {
    throw new EffectError('value', sentence);
}
