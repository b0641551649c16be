import { isForCmd, parseCmd } from './cmd';
import { refuse } from './marks';
import { type Expand, parseShell, type ShellCommand, TYPOGRAPHIC_QUOTE } from './shell';

const LONGEST_MIB = 1;
const CURL = /(?:^|[/\\])curl(?:\.exe)?$/i;
const BEFORE_CURL = /^(?:[$%]|sudo|time|env|\w+=.*)$/s;
/** A byte-order mark, a prompt, or the fence of a code block. */
const DECORATION = /^\uFEFF|^\s*[>#](?= +curl +\S*[-:/])|^\s*```\w*|```\s*$/g;

/** The curl commands in a pasted text, or in words that a shell has already split. Each lacks the word `curl`. */
export function curlCommands(input: string | readonly string[], expand: Expand, notes: Set<string>): ShellCommand[] {
    if (typeof input !== 'string') {
        if (input.some((word) => /^[“‘„]/.test(word))) refuse(TYPOGRAPHIC_QUOTE);
        return [{ words: input.slice(CURL.test(input[0] ?? '') ? 1 : 0) }];
    }
    if (input.length > LONGEST_MIB * 2 ** 20) refuse(`The command is over ${LONGEST_MIB} MiB.`);
    const text = input.replace(DECORATION, (found) => found.replace(/./g, ' '));
    const found = (isForCmd(text) ? parseCmd : parseShell)(text, expand).flatMap((command, index) => {
        const { words } = command;
        const start = words.findIndex((word) => !BEFORE_CURL.test(word));
        const program = words[start] ?? '';
        if (CURL.test(program)) return { ...command, words: words.slice(start + 1) };
        if (/^(?:-|https?:\/\/)/.test(program)) {
            return index === 0
                ? command
                : refuse('A line starts in the middle of a command. End the line before it with "\\".');
        }
        notes.add(
            /^[a-z]{1,12}$/.test(program)
                ? `The command "${program}" is left out.`
                : 'A line that is not a curl command is left out.',
        );
        return [];
    });
    return found.length > 0 ? found : refuse('There is no curl command here.');
}
