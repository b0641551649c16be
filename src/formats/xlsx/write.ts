import { EffectError } from '../../base/errors';
import { tableOf } from '../../language/csv-write';
import { plainText } from '../../language/json';
import { isNumeric, type Value } from '../../language/value';
import { escapeXml, NOT_XML } from '../../language/xml-build';
import type { FormatOptions } from '../format';
import { MAX_COLUMNS } from '../table';
import { columnName } from './cells';
import { writeZip } from './zip';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPES = 'application/vnd.openxmlformats';
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';

// Excel's limits. It "repairs" a file that passes one by dropping data.
const MAX_ROWS = 1_048_576;
const MAX_CELL_LENGTH = 32_767;
const MAX_DIGITS = 15;
const SHEET_NAME = /^(?!')[^\\/?*:[\]]{1,31}(?<!')$/;

const TO_ESCAPE = new RegExp(String.raw`_(?=x[\dA-Fa-f]{4}_)|${NOT_XML.source}`, 'gu');

/** Text is written as text, so no spreadsheet runs it. So is a number that a spreadsheet would round. */
function cellOf(value: Value, reference: string): string {
    const text = plainText(value);
    if (text === '') return '';
    if (typeof value === 'boolean') return `<c r="${reference}" t="b"><v>${Number(value)}</v></c>`;
    if (typeof value === 'number' && !Number.isInteger(value)) return `<c r="${reference}"><v>${text}</v></c>`;
    if (isNumeric(value) && text.replace(/\D/g, '').length <= MAX_DIGITS && Number.isFinite(Number(text)))
        return `<c r="${reference}"><v>${text}</v></c>`;
    if (text.length > MAX_CELL_LENGTH)
        throw new EffectError(
            'value',
            `Cell ${reference} is longer than the ${MAX_CELL_LENGTH} characters that XLSX holds.`,
        );
    const safe = text.replace(TO_ESCAPE, (found) => `_x${found.charCodeAt(0).toString(16).padStart(4, '0')}_`);
    return `<c r="${reference}" t="inlineStr"><is><t xml:space="preserve">${escapeXml(safe)}</t></is></c>`;
}

function relationTo(type: string, target: string): string {
    const relation = `<Relationship Id="rId1" Type="${RELATIONS}/${type}" Target="${target}"/>`;
    return `${DECLARATION}<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${relation}</Relationships>`;
}

export function writeWorkbook(rows: readonly Value[], { columns, sheet = 'Sheet1' }: FormatOptions): Buffer {
    const table = tableOf({ rows, columns });
    if (table.length > MAX_ROWS || table.some(({ length }) => length > MAX_COLUMNS))
        throw new EffectError('value', `XLSX holds at most ${MAX_ROWS} rows and ${MAX_COLUMNS} columns.`);
    if (!SHEET_NAME.test(String(sheet)))
        throw new EffectError(
            'configuration',
            'The name of a sheet has 1 to 31 characters, and none of \\ / ? * : [ ].',
        );
    const data = table.map((cells, index) => {
        const written = cells.map((value, column) => cellOf(value, `${columnName(column)}${index + 1}`));
        return `<row r="${index + 1}">${written.join('')}</row>`;
    });
    return writeZip({
        '[Content_Types].xml':
            `${DECLARATION}<Types xmlns="${SCHEMAS}/package/2006/content-types">` +
            `<Default Extension="rels" ContentType="${TYPES}-package.relationships+xml"/>` +
            `<Override PartName="/xl/workbook.xml" ContentType="${TYPES}-officedocument.spreadsheetml.sheet.main+xml"/>` +
            `<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${TYPES}-officedocument.spreadsheetml.worksheet+xml"/>` +
            '</Types>',
        '_rels/.rels': relationTo('officeDocument', 'xl/workbook.xml'),
        'xl/workbook.xml':
            `${DECLARATION}<workbook ${MAIN} xmlns:r="${RELATIONS}">` +
            `<sheets><sheet name="${escapeXml(String(sheet))}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
        'xl/_rels/workbook.xml.rels': relationTo('worksheet', 'worksheets/sheet1.xml'),
        'xl/worksheets/sheet1.xml': `${DECLARATION}<worksheet ${MAIN}><sheetData>${data.join('')}</sheetData></worksheet>`,
    });
}
