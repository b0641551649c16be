import { isUtf8 } from 'node:buffer';
import { fromBase64 } from '../../../base/base64';
import { strictlyEncoded } from '../../../base/url';
import { spend } from '../../budget';
import { Binary, type Value } from '../../value';
import { fail } from '../failure';
import { defineFunction } from './define';
import { bytes, text } from './parameters';

/** Text where the bytes are UTF-8. Other bytes stay binary, so that a decoded key or file is not damaged. */
function decoded(data: Buffer): Value {
    spend(data.length);
    return isUtf8(data) ? data.toString() : new Binary(data);
}

// Node skips what it cannot decode, which would turn a mistake into other bytes.
function decodeHex(encoded: string): Value {
    if (/[^\da-f]/i.test(encoded) || encoded.length % 2 === 1) fail('hex decode() got text that is not hexadecimal.');
    return decoded(Buffer.from(encoded, 'hex'));
}

function urlDecode(encoded: string): string {
    try {
        return decodeURIComponent(encoded);
    } catch {
        return fail('url decode() got text that is not percent-encoded UTF-8.');
    }
}

export const encodingFunctions = [
    defineFunction({
        name: 'base64',
        aliases: ['base64 encode'],
        description: 'Text, as UTF-8, or binary data in base64.',
        takes: [bytes('data')],
        run: (data) => data.toString('base64'),
        examples: [['base64("user:pass")', '"dXNlcjpwYXNz"']],
    }),
    defineFunction({
        name: 'base64url',
        aliases: ['base64url encode'],
        description: 'As `base64`, in the URL-safe alphabet and without padding.',
        takes: [bytes('data')],
        run: (data) => data.toString('base64url'),
        examples: [['base64url("???>")', '"Pz8_Pg"']],
    }),
    defineFunction({
        name: 'base64 decode',
        aliases: ['base64url decode'],
        description: 'Decodes either alphabet. Gives text when the bytes are UTF-8, and otherwise binary data.',
        takes: [text('text')],
        run: (encoded) => decoded(fromBase64(encoded) ?? fail('base64 decode() got text that is not base64.')),
        examples: [
            ['base64 decode("w4VyaHVz")', '"Århus"'],
            ['hex(base64 decode("_wA"))', '"ff00"'],
        ],
    }),
    defineFunction({
        name: 'hex',
        aliases: ['hex encode'],
        description: 'Text, as UTF-8, or binary data in lower-case hexadecimal.',
        takes: [bytes('data')],
        run: (data) => data.toString('hex'),
        examples: [['hex("Hi")', '"4869"']],
    }),
    defineFunction({
        name: 'hex decode',
        description: 'Gives text when the bytes are UTF-8, and otherwise binary data.',
        takes: [text('text')],
        run: decodeHex,
        examples: [['hex decode("4869")', '"Hi"']],
    }),
    defineFunction({
        name: 'url encode',
        description: 'Percent-encodes all but letters, digits and `-._~`. For signatures: a `url` encodes by itself.',
        takes: [text('text')],
        run: strictlyEncoded,
        examples: [['url encode("a b/å*")', '"a%20b%2F%C3%A5%2A"']],
    }),
    defineFunction({
        name: 'url decode',
        description: 'Undoes percent-encoding. A plus sign stays one.',
        takes: [text('text')],
        run: urlDecode,
        examples: [['url decode("a%20b+c")', '"a b+c"']],
    }),
];
