import { SourceError } from '../base/errors';

const LONGEST_SOURCE = 20_000;
const SPACE = /\s*/y;
const STRING = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'/sy;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|([\\"'nrt]))/g;
/** RFC 9535 gives a path all of JSON's escapes. */
const PATH_ESCAPE = /\\(?:u([\da-fA-F]{4})|([\\"'nrtbf/]))/g;
const CONTROLS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** A position in an expression or a path. Patterns given to it must be sticky. */
export class Scanner {
    public offset = 0;
    /** Where the last white space ended. A parser tries many tokens at one place. */
    private skipped = -1;

    public constructor(
        public readonly source: string,
        private readonly subject: 'expression' | 'path',
    ) {
        if (source.length > LONGEST_SOURCE) {
            throw new SourceError(`The ${subject} is longer than ${LONGEST_SOURCE} characters.`, LONGEST_SOURCE);
        }
    }

    /** Moves to the next character that is not white space, and gives its offset. */
    public skipSpace(): number {
        if (this.offset === this.skipped) return this.offset;
        SPACE.lastIndex = this.offset;
        if (SPACE.test(this.source)) this.offset = SPACE.lastIndex;
        this.skipped = this.offset;
        return this.offset;
    }

    public atEnd(): boolean {
        return this.skipSpace() === this.source.length;
    }

    public takeAdjacent(pattern: RegExp): RegExpExecArray | undefined {
        pattern.lastIndex = this.offset;
        const match = pattern.exec(this.source) ?? undefined;
        if (match !== undefined) this.offset = pattern.lastIndex;
        return match;
    }

    public take(pattern: RegExp): RegExpExecArray | undefined {
        this.skipSpace();
        return this.takeAdjacent(pattern);
    }

    public peek(pattern: RegExp): RegExpExecArray | undefined {
        const start = this.skipSpace();
        const match = this.takeAdjacent(pattern);
        this.offset = start;
        return match;
    }

    public accept(symbol: string): boolean {
        const found = this.source.startsWith(symbol, this.skipSpace());
        if (found) this.offset += symbol.length;
        return found;
    }

    public expect(symbol: string, wanted = `"${symbol}"`): void {
        if (!this.accept(symbol)) throw this.unexpected(wanted);
    }

    /** Text in either kind of quotes. An unknown escape keeps its backslash, so `"\d"` works as a pattern. */
    public takeText(mayBePattern = false): string | undefined {
        const match = this.take(STRING);
        if (match === undefined && this.peek(/["']/y)) {
            throw new SourceError('This text has no closing quote.', this.offset);
        }
        const escape = this.subject === 'path' && !mayBePattern ? PATH_ESCAPE : ESCAPE;
        return (match?.[1] ?? match?.[2])?.replace(escape, (_, code: string | undefined, letter: string) =>
            code === undefined ? (CONTROLS[letter] ?? letter) : String.fromCharCode(parseInt(code, 16)),
        );
    }

    public unexpected(wanted: string): SourceError {
        const found = this.peek(/[\p{L}\p{N}_]{1,30}|\S/uy)?.[0];
        const what = found === undefined ? `the ${this.subject} ends here` : `found "${found}"`;
        const hint = /[“”‘’„]/.test(found ?? '') ? ' Write text in straight quotes.' : '';
        return new SourceError(`Expected ${wanted}, but ${what}.${hint}`, this.offset);
    }
}

/** A text in quotes, for a pattern that searches a path or an expression and must pass over those. */
export const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
