import { messageOf } from '../base/errors';
import { numberFrom, type Value } from '../language/value';
import type { ParsedText, Span } from './syntax';

const MOST_ALIASES = 100_000;
/** In a key's indentation or after its colon, as in text copied from a web page. */
const FALSE_SPACE = /^ *-?\u00A0(?=[ \u00A0-]*[\w.#-]+:\s)|^[ -]*[\w.#-]+:\u00A0/m;

// On first use: loading it costs more than checking most projects does.
const yaml = (): typeof import('yaml') => require('yaml') as typeof import('yaml');

/** YAML 1.2 with merge keys. Only what JSON calls a number is one, so `0123` and `1_000` stay text. */
export function parseYamlText(text: string): ParsedText {
    const falseSpace = FALSE_SPACE.exec(text);
    if (falseSpace !== null) {
        const message = 'This is a non-breaking space, which YAML takes for text. Use ordinary spaces.';
        return {
            value: null,
            mistakes: [{ offset: falseSpace.index + falseSpace[0].length - 1, message }],
            spans: () => undefined,
        };
    }
    const { isNode, isScalar, parseDocument, visit } = yaml();
    // The library's own check for repeated keys takes quadratic time.
    const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
        merge: true,
        prettyErrors: false,
        uniqueKeys: false,
    });
    const mistakes = [...document.errors, ...document.warnings].map((error) => ({
        offset: error.pos[0],
        message:
            error.code === 'MULTIPLE_DOCS'
                ? 'A second document starts here. Put it in a file of its own.'
                : `${error.message}.`,
    }));
    visit(document, {
        Map: (_, map) => {
            const seen = new Set<string | undefined>();
            for (const { key } of map.items) {
                if (!isScalar(key)) {
                    const message = 'A key must be plain text. Quote a value that starts with "{" or "[".';
                    mistakes.push({ offset: map.range?.[0] ?? 0, message });
                } else if (seen.size === seen.add(key.source).size && key.source !== '<<') {
                    mistakes.push({ offset: key.range?.[0] ?? 0, message: `"${key.source ?? ''}" is given twice.` });
                }
            }
        },
        Scalar: (position, scalar) => {
            const source = scalar.source ?? '';
            if (position === 'key' && (source !== '<<' || scalar.type !== 'PLAIN')) scalar.value = source;
            else if (typeof scalar.value === 'number') scalar.value = numberFrom(source) ?? source;
        },
        Alias: (_, alias, ancestors) => {
            if (
                !ancestors.some(
                    (ancestor) => isNode(ancestor) && 'anchor' in ancestor && ancestor.anchor === alias.source,
                )
            )
                return;
            mistakes.push({
                offset: alias.range?.[0] ?? 0,
                message: `"*${alias.source}" stands inside its own anchor.`,
            });
        },
    });
    let value: Value = null;
    try {
        if (mistakes.length === 0) value = document.toJS({ maxAliasCount: MOST_ALIASES }) as Value;
    } catch (error) {
        mistakes.push({ offset: 0, message: `${messageOf(error)}.` });
    }
    return { value, mistakes, spans: () => spanOf(document.contents) };
}

function spanOf(node: unknown, keyStart?: number): Span {
    const { isMap, isNode, isScalar, isSeq } = yaml();
    const [start = keyStart ?? 0, end = start] = isNode(node) ? (node.range ?? []) : [];
    return {
        start,
        end,
        keyStart,
        text: isScalar(node) && typeof node.value === 'string' ? node.value : undefined,
        *children() {
            if (isSeq(node)) for (const [index, item] of node.items.entries()) yield [index, spanOf(item)];
            if (!isMap(node)) return;
            for (const { key, value } of node.items) {
                if (isScalar(key)) yield [key.source ?? '', spanOf(value, key.range?.[0])];
            }
        },
    };
}
