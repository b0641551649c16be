import { type Problem, ProblemsError } from './problems';
import { readTextFile } from './text-file';

const ASSIGNMENT =
    /[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=(?:[ \t]*(?:"((?:\\[^]|[^"\\])*)"|'([^']*)')[ \t]*(?:#.*)?|(?![ \t]*["'])(.*))(?:\n|$)/y;
const BLANK = /[ \t]*(?:#.*)?(?:\n|$)/y;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\' };

/**
 * Reads `.env` as Docker Compose does. Node's own parser cuts a password at its "#" and passes over a bad line
 * without a word. No message quotes a line, since it may hold a secret.
 */
export function parseEnvironmentFile(file: string): Map<string, string> {
    const text = readTextFile(file).replace(/\r\n?/g, '\n');
    const variables = new Map<string, string>();
    const problems: Problem[] = [];
    for (let offset = 0, line = 1; offset < text.length;) {
        ASSIGNMENT.lastIndex = BLANK.lastIndex = offset;
        const match = BLANK.exec(text) ?? ASSIGNMENT.exec(text);
        const [read = '', name, doubleQuoted, singleQuoted, bare = ''] =
            match ?? /^.*\n?/s.exec(text.slice(offset, text.indexOf('\n', offset) + 1 || undefined)) ?? [];
        const value =
            doubleQuoted?.replace(/\\(.)/g, (escape, letter: string) => ESCAPES[letter] ?? escape) ??
            singleQuoted ??
            bare.replace(/[ \t]#.*/, '').trim();
        const report = (message: string): number =>
            problems.push({ severity: 'error', file, line, column: 1, message });
        if (match === null) report('This line is not NAME=value, or its quotes do not close.');
        else if (/^[“‘„].*[”’“]$/.test(bare.trim()))
            report(`${name ?? ''} stands in typographic quotes. Use straight ones, or none.`);
        else if (name !== undefined) variables.set(name, value);
        offset += read.length || 1;
        line += read.split('\n').length - 1;
    }
    if (problems.length > 0) throw new ProblemsError(problems);
    return variables;
}
