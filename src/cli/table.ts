/** A longer cell sticks out, so that one long id or URL does not push every other row apart. */
const WIDEST_COLUMN = 60;

/** Rows in columns. A cell may hold a caller's text, which must not steer the terminal. */
export function table(rows: readonly (readonly string[])[], indent = ''): string {
    const cells = rows.map((row) => row.map((cell) => cell.replace(/[\s\p{Cc}]+/gu, ' ').trim()));
    const widths: number[] = [];
    for (const row of cells) {
        row.forEach(
            ({ length }, column) =>
                (widths[column] = Math.max(widths[column] ?? 0, length > WIDEST_COLUMN ? 0 : length)),
        );
    }
    const padded = (cell: string, column: number): string =>
        cell === '' && widths[column] === 0 ? '' : `${cell.padEnd(widths[column] ?? 0)}  `;
    return cells.map((row) => indent + row.map(padded).join('').trimEnd()).join('\n');
}
