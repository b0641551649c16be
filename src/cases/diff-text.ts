import { count } from '../config/problems';
import { stringifyJson } from '../language/json';
import type { Value } from '../language/value';
import type { Difference } from './compare';

const LONGEST_SHOWN = 300;
const CONTEXT = 40;
const MOST_SHOWN = 30;

/** Two long texts are shown from just before where they part. */
function excerpts(texts: readonly string[]): string[] {
    const [left = '', right = ''] = texts;
    let parting = 0;
    while (parting < left.length && left[parting] === right[parting]) parting++;
    const from =
        parting > LONGEST_SHOWN - CONTEXT && parting < left.length + Number(left !== right) ? parting - CONTEXT : 0;
    return texts.map(
        (text) =>
            `${from > 0 ? '…' : ''}${text.slice(from, from + LONGEST_SHOWN)}${text.length > from + LONGEST_SHOWN ? '…' : ''}`,
    );
}

/** A few lines for each difference. `mask` sees each value whole, so that no secret is cut into a readable part. */
export function formatDifferences(
    found: readonly Difference[],
    mask: (value: Value) => Value,
    labels = ['expected', 'got'],
): string[] {
    const width = Math.max(...labels.map((label) => label.length));
    const blocks = found.slice(0, MOST_SHOWN).map(({ path, expected, actual }) => {
        const texts = excerpts(
            [expected, actual].map((value) => (value === undefined ? 'nothing' : stringifyJson(mask(value)))),
        );
        const note = texts[0] === texts[1] ? ' (they differ in a secret)' : '';
        return [path + note, ...labels.map((label, side) => `  ${label.padEnd(width)}  ${texts[side] ?? ''}`)].join(
            '\n',
        );
    });
    return found.length > MOST_SHOWN
        ? [...blocks, `And ${count(found.length - MOST_SHOWN, 'more difference')}.`]
        : blocks;
}
