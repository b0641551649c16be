import { createHash, createHmac, type Hash } from 'node:crypto';
import { spend } from '../../budget';
import { sampleId } from '../../samples';
import { Binary, type Value } from '../../value';
import { defineFunction, type FunctionDefinition } from './define';
import { bytes, oneOf, optional } from './parameters';

const FORMS = ['hex', 'base64', 'base64url', 'binary'] as const;
const form = optional(oneOf('form', FORMS));

/** Setting up a hash takes as long as some dozen other steps. */
const HASH_COST = 500;

function digest(hash: Pick<Hash, 'digest'>, wanted: (typeof FORMS)[number] = 'hex'): Value {
    spend(HASH_COST);
    return wanted === 'binary' ? new Binary(hash.digest()) : hash.digest(wanted);
}

/** The examples are the first characters of the published test vectors (RFC 1321, 2202, 4231; FIPS 180). */
function family(algorithm: string, ofAbc: string, ofJefe: string): FunctionDefinition[] {
    const title = algorithm.toUpperCase().replace('SHA', 'SHA-');
    return [
        defineFunction({
            name: algorithm,
            description: `The ${title} hash.`,
            takes: [bytes('data'), form],
            run: (data, wanted) => digest(createHash(algorithm).update(data), wanted),
            examples: [[`substring(${algorithm}("abc"), 1, 8)`, `"${ofAbc}"`]],
        }),
        defineFunction({
            name: `hmac ${algorithm}`,
            description: `The HMAC of the data under the key, with ${title}.`,
            takes: [bytes('data'), bytes('key'), form],
            run: (data, key, wanted) => digest(createHmac(algorithm, key).update(data), wanted),
            examples: [[`substring(hmac ${algorithm}("what do ya want for nothing?", "Jefe"), 1, 8)`, `"${ofJefe}"`]],
        }),
    ];
}

export const hashFunctions = [
    ...family('md5', '90015098', '750c783e'),
    ...family('sha1', 'a9993e36', 'effcdf6a'),
    ...family('sha256', 'ba7816bf', '5bdcc146'),
    ...family('sha384', 'cb00753f', 'af45d2e3'),
    ...family('sha512', 'ddaf35a1', '164b7a7b'),
    defineFunction({
        name: 'uuid',
        description: 'A new random UUID on each call, and so on each repeat: not an idempotency key.',
        takes: [],
        run: sampleId,
        examples: [['string length(uuid())', '36']],
    }),
];
