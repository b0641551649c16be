import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { setImmediate as breathe } from 'node:timers/promises';
import { TextDecoder } from 'node:util';
import { Parser } from 'csv-parse';
import { EffectError, messageOf, systemCodeOf } from '../../base/errors';
import { markedEncoding } from '../../http/decode';
import { positionOf } from './header';
import { findLayout, type Layout, parserOptions, SEPARATOR_HINT } from './layout';
import { Table } from './table';

export interface ReadOptions {
    readonly path: string;
    readonly keys: readonly string[];
    readonly columns: readonly string[] | undefined;
    readonly delimiter: string | undefined;
    readonly headerRow: number | undefined;
    readonly encoding: string;
    readonly ignoreCase: boolean;
}

export interface Sheet {
    readonly table: Table;
    /** The fields of a result, and the cell that each takes. */
    readonly fields: readonly (readonly [name: string, position: number])[];
}

const SAMPLE_LENGTH = 256 * 1024;
const CHUNK_BYTES = 32 * 1024;

async function* textOf({ path, encoding }: ReadOptions): AsyncGenerator<string> {
    let decoder: TextDecoder | undefined;
    for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
        decoder ??= new TextDecoder(markedEncoding(chunk as Buffer) ?? encoding, { fatal: true });
        yield decoder.decode(chunk as Buffer, { stream: true });
        await breathe();
    }
    yield decoder?.decode() ?? '';
}

async function layoutOf(options: ReadOptions): Promise<Layout> {
    let sample = '';
    for await (const text of textOf(options)) if ((sample += text).length > SAMPLE_LENGTH) break;
    return findLayout(sample, [...options.keys, ...(options.columns ?? [])], options);
}

async function readRows(options: ReadOptions): Promise<Sheet> {
    const { delimiter, position, header } = await layoutOf(options);
    const fold = (text: string): string => (options.ignoreCase ? text.toLowerCase() : text).trim().normalize();
    const table = new Table(
        options.keys.map((name) => positionOf(header, name)),
        fold,
    );
    const width = header.findLastIndex((name) => name !== '') + 1;
    // Set by the parser's callbacks, as the file goes by.
    const seen = { row: 0, isShort: false, ending: '' };
    const parser = new Parser(parserOptions(delimiter)).on('data', (cells: string[]) => {
        if (seen.row++ <= position || cells.every((cell) => cell === '')) return;
        if (cells.length > header.length && cells.slice(header.length).some((cell) => cell !== '')) {
            const counts = `row ${seen.row} has ${cells.length} cells, but the header has ${header.length}`;
            parser.destroy(
                new Error(
                    `${counts}. Put quotes around text that holds ${JSON.stringify(delimiter)}, or set "delimiter" or "headerRow"`,
                ),
            );
        }
        seen.isShort = cells.length < width;
        // Files that were joined end to end repeat their header.
        if (!header.every((name, index) => name === cells[index])) table.add(cells);
    });
    await pipeline(async function* () {
        for await (const text of textOf(options)) {
            // The hint is left out, but not its line, so that rows keep their numbers.
            yield seen.ending === '' ? text.replace(SEPARATOR_HINT, '') : text;
            seen.ending = text.at(-1) ?? seen.ending;
        }
    }, parser);
    if (seen.isShort && !/[\r\n]/.test(seen.ending)) throw new Error(`it ends in the middle of row ${seen.row}`);
    table.seal();
    const named = options.columns ?? header.filter((name) => name !== '');
    return { table, fields: named.map((name) => [name, positionOf(header, name)]) };
}

function causeOf(error: unknown, encoding: string): string {
    const code = systemCodeOf(error);
    if (code === 'CSV_QUOTE_NOT_CLOSED')
        return `a quote in row ${(error as { records: number }).records + 1} is never closed`;
    if (code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') return messageOf(error);
    return `it is not ${encoding} text. Save it as CSV in UTF-8, or set "encoding", such as "windows-1252" or "utf-16le"`;
}

/** Reads in small steps, so that other messages are served meanwhile. */
export async function readSheet(options: ReadOptions): Promise<Sheet> {
    try {
        return await readRows(options);
    } catch (error) {
        const cause = causeOf(error, options.encoding).replace(/(?<![.?])$/, '.');
        throw new EffectError('configuration', `Cannot read ${options.path}: ${cause}`, { cause: error });
    }
}
