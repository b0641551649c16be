import { SourceError } from '../../base/errors';
import { decodeAnsiC } from './ansi-c';

/** Gives the text that stands for a shell variable. */
export type Expand = (name: string, fallback?: string) => string;

/** One simple command of a script. */
export interface ShellCommand {
    readonly words: string[];
    /** Its standard input, from a here-document or a here-string. */
    input?: string;
    /** The file that `<` gives it. */
    inputFile?: string;
}

export const TYPOGRAPHIC_QUOTE = 'A typographic quote stands where a straight one (\' or ") belongs.';

// A backslash before a space and an option is a continuation whose line break was lost.
const GAP = /(?:[ \t]|\\[ \t]*(?:\n|$)|\\[ \t]+(?=-))+|#.*/y;
const SEPARATOR = /[\n;]|&&|\|\|?|&(?=\s|$)/y;
const REDIRECTION = /(<<<|<<-?|<|[\d&]?>>?&?)[ \t]*/y;
// A shell would cut an unquoted URL at "&" and at <id>, but whoever wrote them meant text.
const PLAIN = /[^\s'"\\$`;|&<>“”‘’„\u200B]+|&(?![\s&>]|$)|<[\w-]+>/y;
const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::?-([^}$`]*))?\})/y;

/** Splits a POSIX shell script into commands and words. It runs nothing, and refuses what would have to be run. */
export function parseShell(text: string, expand: Expand): ShellCommand[] {
    return new Shell(text.replace(/\r\n?/g, '\n'), expand).commands();
}

class Shell {
    private offset = 0;

    public constructor(
        private readonly text: string,
        private readonly expand: Expand,
    ) {}

    public commands(): ShellCommand[] {
        let command: ShellCommand = { words: [] };
        const commands = [command];
        const documents: (() => void)[] = [];
        while (this.offset < this.text.length) {
            if (this.take(GAP)) continue;
            const separator = this.take(SEPARATOR)?.[0];
            if (separator === '\n') for (const read of documents.splice(0)) read();
            if (separator !== undefined) {
                commands.push((command = { words: [] }));
                continue;
            }
            const operator = this.peek(/<[\w-]+>/y) ? undefined : this.take(REDIRECTION)?.[1];
            const start = this.offset;
            const word = this.word();
            if (operator === undefined) command.words.push(word);
            else if (operator === '<') command.inputFile = word;
            else if (operator === '<<<') command.input = `${word}\n`;
            else if (operator.startsWith('<<')) {
                const [owner, isQuoted] = [command, this.text.slice(start, this.offset) !== word];
                documents.push(() => (owner.input = this.hereDocument(word, isQuoted, operator === '<<-')));
            }
        }
        return commands.filter(({ words }) => words.length > 0);
    }

    private word(): string {
        const start = this.offset;
        let word = '';
        for (let part = this.part(); part !== undefined; part = this.part()) word += part;
        if (this.peek(/[“”‘’„]/y)) this.fail(TYPOGRAPHIC_QUOTE);
        if (this.peek(/[^\S \t\n]|\u200B/y))
            this.fail('This is a non-breaking or invisible space. Use ordinary spaces.');
        if (this.offset === start) this.fail('A word is missing here.');
        return word;
    }

    private part(): string | undefined {
        const start = this.offset;
        if (this.take(/\$?"/y)) {
            const text = this.expanding(/[^"\\$`]+/y, /\\([$`"\\\n])/y);
            return this.take(/"/y) ? text : this.unclosed(start);
        }
        if (this.peek(/'/y)) return this.take(/'([^']*)'/y)?.[1] ?? this.unclosed(start);
        if (this.take(/\$'/y)) return this.ansiC(start);
        if (this.take(/\\\n/y)) return '';
        if (this.peek(/\\[ \t]*(?:\n|$)/y)) return undefined;
        return this.take(PLAIN)?.[0] ?? this.take(/\\(.)/sy)?.[1] ?? this.dollar();
    }

    private ansiC(start: number): string {
        while (this.take(/[^'\\]+|\\./sy));
        if (!this.take(/'/y)) this.unclosed(start);
        try {
            return decodeAnsiC(this.text.slice(start + 2, this.offset - 1));
        } catch {
            return this.fail('The escapes in this text spell bytes that are not UTF-8 text.', start);
        }
    }

    /** Text in which only variables and the given escapes are special. */
    private expanding(plain: RegExp, escape: RegExp): string {
        let text = '';
        for (;;) {
            const part =
                this.take(plain)?.[0] ??
                this.take(escape)?.[1]?.replace('\n', '') ??
                this.take(/\\/y)?.[0] ??
                this.dollar();
            if (part === undefined) return text;
            text += part;
        }
    }

    private dollar(): string | undefined {
        const variable = this.take(VARIABLE);
        if (variable !== undefined) return this.expand(variable[1] ?? variable[2] ?? '', variable[3]);
        if (this.peek(/`[ \t]*\n/y))
            this.fail('A "`" continues a line in PowerShell. Copy the command for bash or cmd.');
        if (this.peek(/`|\$\(/y))
            this.fail('This takes the output of another command. Put its value or a $VARIABLE here.');
        if (this.peek(/\$\{|\$\d/y))
            this.fail('Only $NAME, ${NAME} and ${NAME:-default} can be imported. Write "\\$" for a dollar sign.');
        return this.take(/\$/y)?.[0];
    }

    private hereDocument(end: string, isQuoted: boolean, dropsTabs: boolean): string {
        let text = '';
        while (this.offset < this.text.length) {
            if (dropsTabs) this.take(/\t+/y);
            if (this.peek(/[^\n]*/y)?.[0] === end) {
                this.take(/[^\n]*\n?/y);
                break;
            }
            text += isQuoted ? (this.take(/[^\n]*/y)?.[0] ?? '') : this.expanding(/[^\n\\$`]+/y, /\\([$`\\\n])/y);
            this.take(/\n/y);
            text += '\n';
        }
        return text;
    }

    private unclosed(start: number): never {
        const hint = /[“”‘’]/.test(this.text.slice(start)) ? ' A typographic quote follows it: use straight ones.' : '';
        return this.fail(`This quote is never closed.${hint}`, start);
    }

    private fail(message: string, offset = this.offset): never {
        throw new SourceError(message, offset);
    }

    private peek(pattern: RegExp): RegExpExecArray | undefined {
        pattern.lastIndex = this.offset;
        return pattern.exec(this.text) ?? undefined;
    }

    private take(pattern: RegExp): RegExpExecArray | undefined {
        const match = this.peek(pattern);
        this.offset += match?.[0].length ?? 0;
        return match;
    }
}
