import type { Expand, ShellCommand } from './shell';

/** Carets as browsers and manuals write them for Windows: before a quote, or to continue a line. */
export function isForCmd(text: string): boolean {
    return /^[^'"]*\s\^"/.test(text) || /^[^'\n]*\s\^[ \t]*\r?\n/.test(text) || /^\s*[A-Za-z]:\\[^\n>]*>/.test(text);
}

// Two hex digits first would be percent-encoding, as in %C3%A9.
const CMD_TOKEN = /%(?![\dA-Fa-f]{2}%)([A-Za-z_]\w{2,})%|\^[ \t]*\n\n?|\^.|[^%^"\n]+|./gsy;

/** A command for cmd.exe, which removes carets and expands variables before the program splits what is left. */
export function parseCmd(text: string, expand: Expand): ShellCommand[] {
    const lines: string[] = [];
    let [line, isQuoted] = ['', false];
    for (const [token, variable] of text
        .replace(/\r\n?/g, '\n')
        .replace(/^\s*[A-Za-z]:\\[^\n>]*>/, '')
        .matchAll(CMD_TOKEN)) {
        if (token === '"' || (isQuoted && token === '^"')) isQuoted = !isQuoted;
        else if (variable !== undefined) {
            line += expand(variable);
            continue;
        } else if (token === '\n') {
            lines.push(line);
            [line, isQuoted] = ['', false];
            continue;
        } else if (token.startsWith('^') && !isQuoted) {
            line += token.includes('\n') ? token.slice(token.indexOf('\n') + 1) : token.slice(1);
            continue;
        }
        line += token;
    }
    return [...lines, line].map((each) => ({ words: splitArguments(each) })).filter(({ words }) => words.length > 0);
}

/** The rules of Microsoft's C runtime: backslashes count only before a quote, and `""` inside quotes is a quote. */
function splitArguments(line: string): string[] {
    const words: string[] = [];
    let word: string | undefined;
    let isQuoted = false;
    let hasJustClosed = false;
    for (const [token] of line.matchAll(/\\+"?|"|\s+|[^\\"\s]+/g)) {
        if (token.endsWith('"')) {
            const isEscaped = token.length % 2 === 0;
            const quote = isEscaped || (hasJustClosed && token === '"') ? '"' : '';
            word = (word ?? '') + '\\'.repeat((token.length - 1) >> 1) + quote;
            if (!isEscaped) isQuoted = !isQuoted;
        } else if (isQuoted || token.trim() !== '') word = (word ?? '') + token;
        else if (word !== undefined) {
            words.push(word);
            word = undefined;
        }
        hasJustClosed = token === '"' && !isQuoted;
    }
    return word === undefined ? words : [...words, word];
}
