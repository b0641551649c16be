import { parseTree } from 'jsonc-parser';
import { isMap, isScalar, isSeq, parseDocument, type ScalarTag, stringify } from 'yaml';
import { EffectError } from '../base/errors';
import { parseJson, stringifyJson } from '../language/json';
import { ExactNumber, type ValueRecord } from '../language/value';

const EXACT_NUMBER: ScalarTag = {
    tag: 'tag:yaml.org,2002:float',
    default: true,
    identify: (value) => value instanceof ExactNumber,
    resolve: (digits) => digits,
    stringify: ({ value }) => (value as ExactNumber).digits,
};

function yamlOf(value: ValueRecord | ValueRecord[]): string {
    return stringify(parseJson(stringifyJson(value), Infinity), {
        customTags: [EXACT_NUMBER],
        lineWidth: 0,
        blockQuote: false,
    });
}

function indentAt(text: string, offset: number): string {
    return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

const indented = (text: string, indent: string): string => text.replace(/^(?=.)/gm, indent);

/** `last` ends the last item and `close` is the `]`. What stands between them stays with that item. */
function intoBrackets(text: string, open: number, last: number | undefined, close: number, item: ValueRecord): string {
    const outer = indentAt(text, open);
    const step = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
    const gap = text.slice(last ?? open + 1, close);
    const comma = last === undefined || gap.replace(/(?:\/\/|#).*|\/\*[^]*?\*\//g, '').includes(',') ? '' : ',';
    const written = stringifyJson(item, 1).replace(/^ +/gm, (spaces) => step.repeat(spaces.length));
    return `${text.slice(0, last ?? open + 1)}${comma}${gap.trimEnd()}\n${indented(written, outer + step)}\n${outer}${text.slice(close)}`;
}

function appendJson(text: string, item: ValueRecord): string | undefined {
    const properties = parseTree(text, [], { allowTrailingComma: true })?.children ?? [];
    const list = properties.find(({ children }) => String(children?.[0]?.value).toLowerCase() === 'cases')
        ?.children?.[1];
    if (list?.type !== 'array') return undefined;
    const last = list.children?.at(-1);
    return intoBrackets(text, list.offset, last && last.offset + last.length, list.offset + list.length - 1, item);
}

function appendYaml(text: string, item: ValueRecord): string | undefined {
    const { contents } = parseDocument(text);
    const list = isMap(contents)
        ? contents.items.find(({ key }) => isScalar(key) && key.source.toLowerCase() === 'cases')?.value
        : undefined;
    if (!isSeq(list)) return undefined;
    const [start, end] = list.range;
    if (list.flow === true) return intoBrackets(text, start, list.items.at(-1)?.range[1], end - 1, item);
    const before = text.slice(0, end).replace(/[ \t]+$/, '');
    return (
        before +
        (before.endsWith('\n') ? '' : '\n') +
        indented(yamlOf([item]), indentAt(text, start)) +
        text.slice(before.length)
    );
}

/** The text of a file of cases with one more. Every character that it had stays, comments and line endings too. */
export function withCase(file: string, text: string, item: ValueRecord): string {
    const isYaml = /\.ya?ml$/i.test(file);
    if (text.trim() === '') return isYaml ? yamlOf({ cases: [item] }) : `${stringifyJson({ cases: [item] }, 2)}\n`;
    const appended = (isYaml ? appendYaml : appendJson)(text, item);
    if (appended === undefined)
        throw new EffectError('input', `No case can be added to ${file}, since its "cases" is not a list.`);
    return text.includes('\r\n') ? appended.replace(/(?<!\r)\n/g, '\r\n') : appended;
}
