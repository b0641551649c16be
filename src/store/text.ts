import type { Row } from './driver';
import type { SqlValue } from './types';

// PostgreSQL refuses NUL, and UTF-8 has no form for half a surrogate pair. Both are stored as a mark and four hex
// digits. The mark is a noncharacter, so ordinary text is stored as it is.
const MARK = '\uFFFF';
const UNSTORABLE = /[\0\uD800-\uDFFF\uFFFF]/gu;
const ESCAPED = /\uFFFF([0-9a-f]{4})/g;

function escapeCharacter(character: string): string {
    return MARK + character.charCodeAt(0).toString(16).padStart(4, '0');
}

/** Far quicker than to replace nothing. */
function isStorable(text: string): boolean {
    return !/[\uD800-\uDFFF\uFFFF]/.test(text) && !text.includes('\0');
}

export function toStored(values: readonly SqlValue[]): SqlValue[] {
    return values.map((value) =>
        typeof value === 'string' && !isStorable(value) ? value.replace(UNSTORABLE, escapeCharacter) : value,
    );
}

/** Undoes `toStored`, in place. */
export function fromStored(rows: Row[]): Row[] {
    for (const row of rows) {
        for (const column in row) {
            const value = row[column];
            if (typeof value !== 'string' || !value.includes(MARK)) continue;
            row[column] = value.replace(ESCAPED, (_, digits: string) => String.fromCharCode(parseInt(digits, 16)));
        }
    }
    return rows;
}
