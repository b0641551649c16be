import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { EffectError } from '../../base/errors';
import { choices } from '../../base/suggest';
import { structure, template } from '../../config/fields';
import { formatOfName, writeArguments, writeRows } from '../../formats';
import { plainText } from '../../language/json';
import { isAbsent } from '../../language/value';
import { type Call, defineCoreEffect, type EffectContext } from '../define';
import { bytesFromBase64 } from '../files';
import { requiredIn, whenAbsent } from '../http/missing';
import { FileChange } from './change';
import { compileLocation, placeArguments } from './location';
import { mediaTypeFor } from '../../base/media-type';
import { overwriteArgument } from './transfer';

const putArguments = placeArguments.extend({
    url: placeArguments.shape.url.describe('A file:, sftp:// or s3:// URL.'),
    text: template().optional().describe('The content, written as UTF-8.'),
    base64: template().optional().describe('The content, as base64.'),
    rows: structure().optional().describe('The content, as a list of rows.'),
    ...writeArguments,
    overwrite: overwriteArgument,
});

const CONTENTS = ['text', 'base64', 'rows'] as const;

function compileContent(
    options: z.output<typeof putArguments>,
    context: EffectContext,
): (call: Call, name: string) => Buffer {
    const { site } = context;
    const [kind = 'text', second] = CONTENTS.filter((key) => options[key] !== undefined);
    const written = options[kind];
    const given =
        typeof written === 'object' && written.whole === undefined
            ? requiredIn(written, `"${kind}"`, whenAbsent, context)
            : written;
    if (given === undefined || second !== undefined) site.error(`File.Put needs one of ${choices(CONTENTS)}.`, 'key');
    for (const key of kind === 'rows' ? [] : Object.keys(writeArguments))
        if (key in options) site.at(key).error(`"${key}" goes with "rows".`, 'key');
    const ending = options.url.parts.at(-1);
    if (kind === 'rows' && options.format === undefined && typeof ending === 'string' && /\/|\.(?!gz$)/i.test(ending))
        site.at('url').attempt(() => formatOfName(posix.basename(ending)));
    return (call, name) => {
        const value = typeof given === 'function' ? given(call) : given?.value(call);
        // An empty file must not replace a good one because a field was missing.
        if (isAbsent(value)) throw new EffectError('input', `"${kind}" has no value, so no file was written.`);
        if (kind === 'rows') return writeRows(value, name, options);
        return kind === 'text' ? Buffer.from(plainText(value)) : bytesFromBase64(value, '"base64"');
    };
}

export const filePut = defineCoreEffect({
    id: 'File.Put',
    description: 'Writes a file under another name, and then renames it.',
    phase: 'after',
    recovers: true,
    authenticates: true,
    arguments: putArguments,
    create(options, context) {
        const locate = compileLocation(options, context, { purpose: 'change' });
        const contentOf = compileContent(options, context);
        return {
            outline: (call) => ({ url: locate.shown(call) }),
            preview(call) {
                const url = locate.shown(call);
                const bytes = contentOf(call, posix.basename(url));
                return { url, ...(isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString('base64') }) };
            },
            perform(call) {
                const location = locate(call);
                const { url, path, name } = location;
                const change = new FileChange(
                    context.entries,
                    call,
                    { target: () => location.place() },
                    options.overwrite,
                );
                return change.run(() => {
                    const bytes = contentOf(call, name);
                    const size = bytes.length;
                    const content = { size, contentType: mediaTypeFor(name), read: () => Readable.from([bytes]) };
                    return change.write(content, { file: { url, path, name, size } });
                });
            },
        };
    },
});
