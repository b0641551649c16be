export interface Position {
    readonly line: number;
    readonly column: number;
}

/** A mistake in a file that the user wrote. Lines and columns count from 1. */
export interface Problem extends Position {
    readonly severity: 'error' | 'warning';
    /** Empty for a mistake that is in no file, such as a bad setting. */
    readonly file: string;
    readonly message: string;
}

export function formatProblem({ file, line, column, severity, message }: Problem): string {
    const place = file === '' ? '' : `${file}:${line}:${column} `;
    return `${place}${severity === 'warning' ? 'Warning: ' : ''}${message}`;
}

export function count(amount: number, noun: string): string {
    return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function errorsIn(problems: readonly Problem[]): Problem[] {
    return problems.filter((problem) => problem.severity === 'error');
}

/** One line for each problem in file order, then a count of the errors. */
export function formatProblems(problems: readonly Problem[]): string {
    const sorted = problems.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column);
    const lines = [...new Set(sorted.map(formatProblem))];
    const errors = errorsIn(problems);
    if (errors.length > 0) {
        const files = new Set(errors.map((error) => error.file).filter(Boolean));
        const where = files.size === 0 ? '' : ` in ${count(files.size, 'file')}`;
        lines.push(`${count(new Set(errors.map(formatProblem)).size, 'problem')}${where}.`);
    }
    return lines.join('\n');
}

export class ProblemsError extends Error {
    public override readonly name = 'ProblemsError';

    public constructor(public readonly problems: readonly Problem[]) {
        super(formatProblems(problems));
    }
}

/** Turns offsets into a text into lines and columns. */
export function positionsIn(text: string): (offset: number) => Position {
    let lineStarts: number[] | undefined;
    return (offset) => {
        lineStarts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
        let [low, high] = [0, lineStarts.length - 1];
        while (low < high) {
            const middle = Math.ceil((low + high) / 2);
            if ((lineStarts[middle] ?? 0) <= offset) low = middle;
            else high = middle - 1;
        }
        return { line: low + 1, column: offset - (lineStarts[low] ?? 0) + 1 };
    };
}
