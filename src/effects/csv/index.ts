import { existsSync } from 'node:fs';
import { z } from 'zod';
import { EffectError } from '../../base/errors';
import { template } from '../../config/fields';
import { formatFields } from '../../formats';
import { plainText } from '../../language/json';
import { EMPTY_SCOPE, type Scope } from '../../language/scope';
import type { Template } from '../../language/template';
import { isAbsent, isStructure, kindOf } from '../../language/value';
import { requireConfigured } from '../configured';
import { defineCoreEffect, type EffectContext } from '../define';
import { reply } from '../reply';
import { shared } from '../shared';
import type { Sheet } from './read';
import { WatchedFile } from './watched-file';

const csvArguments = z.strictObject({
    file: template().describe('The path, relative to this configuration file. Never from a message.'),
    where: z
        .record(z.string(), template())
        .default({})
        .describe('Columns and the values that they must hold. Without it, every row.'),
    columns: formatFields.columns,
    ignoreCase: z.boolean().default(false).describe('Whether values match whatever their case.'),
    delimiter: formatFields.delimiter,
    headerRow: formatFields.headerRow,
    encoding: formatFields.encoding,
    settle: z
        .number()
        .min(0)
        .max(20)
        .default(0.5)
        .describe('Seconds that a changed file must be still before it is read.'),
});

function watch(options: z.output<typeof csvArguments>, context: EffectContext): WatchedFile<Sheet> {
    const { columns, delimiter, headerRow, encoding, ignoreCase, settle } = options;
    const path = context.site.resolvePath(options.file.render(EMPTY_SCOPE));
    const reading = {
        file: path,
        keys: Object.keys(options.where),
        columns,
        delimiter,
        headerRow,
        encoding,
        ignoreCase,
    };
    const read = (): Promise<Sheet> =>
        (require('./read') as typeof import('./read')).readSheet(reading, context.settings.limits);
    return shared(
        context,
        `csv ${JSON.stringify([reading, settle])}`,
        () => new WatchedFile(path, settle * 1000, read),
    );
}

function wantedCell([column, wanted]: [string, Template], scope: Scope): string | undefined {
    const value = wanted.value(scope);
    if (isStructure(value))
        throw new EffectError('input', `The column "${column}" needs a single value, not ${kindOf(value)}.`);
    return isAbsent(value) ? undefined : plainText(value);
}

export const csvLookup = defineCoreEffect({
    id: 'Csv.Lookup',
    description: 'Gives the rows of a CSV file that hold given values, or status 404 when there is none.',
    phase: 'before',
    arguments: csvArguments,
    create(options, context) {
        const { site } = context;
        const { replyBytes } = context.settings.limits;
        requireConfigured(options.file, site.at('file'));
        const path = options.file.constant;
        if (path !== undefined && !existsSync(site.resolvePath(path)))
            site.at('file').warn(`There is no file ${site.resolvePath(path)}.`);
        const conditions = Object.entries(options.where);
        let file: WatchedFile<Sheet> | undefined;
        return {
            // It only reads a local file, so dry runs and offline tests run it for real.
            usesOnlySend: true,
            async perform(call) {
                const wanted = conditions.map((condition) => wantedCell(condition, call));
                const sheet = await (file ??= watch(options, context)).current();
                // As NULL in SQL, a missing value matches nothing.
                const rows = wanted.every((cell) => cell !== undefined) ? sheet.table.find(wanted, replyBytes) : [];
                if (rows === undefined)
                    return {
                        ...reply(413, ''),
                        reason: `The rows are larger than ${replyBytes} bytes (MAX_REPLY_BYTES).`,
                    };
                if (rows.length === 0) return { ...reply(404, []), reason: 'No row of the file matches.' };
                return reply(
                    200,
                    rows.map((cells) => sheet.columns.recordOf(cells)),
                );
            },
        };
    },
});
