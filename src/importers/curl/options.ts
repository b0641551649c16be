import { suggest } from '../../base/suggest';
import { refuse } from './marks';
import { type CurlOption, LONG_OPTIONS, SHORT_OPTIONS } from './option-table';

export interface Given {
    readonly name: string;
    readonly value: string;
}

/** The options of one request, in the order written. */
export class Options {
    public given: Given[] = [];

    public all(...names: string[]): Given[] {
        return this.given.filter(({ name }) => names.includes(name));
    }

    public last(name: string): string | undefined {
        return this.all(name).at(-1)?.value;
    }

    public has(name: string): boolean {
        return this.last(name) !== undefined;
    }
}

const PROXY_HINT = ' Set HTTPS_PROXY for the worker instead.';

/** The words after `curl`; `--next` starts another request. No note or refusal quotes a value, which may be secret. */
export function parseOptions(words: readonly string[], notes: Set<string>): Options[] {
    let options = new Options();
    const requests = [options];
    const pending = words.toReversed();
    const add = ({ name, takesValue, treatment }: CurlOption, attached: string | undefined): void => {
        const value = takesValue ? (attached ?? pending.pop() ?? refuse(`--${name} needs a value after it.`)) : '';
        if (treatment === 'refused') refuse(`--${name} cannot be expressed, and the request would differ without it.`);
        if (treatment === 'listed')
            notes.add(`--${name} is left out.${/^(proxy|socks.*)$/.test(name) ? PROXY_HINT : ''}`);
        if (name === 'next') requests.push((options = new Options()));
        else options.given.push({ name, value });
    };
    for (let word = pending.pop(); word !== undefined; word = pending.pop()) {
        if (/^[–—−]/.test(word)) refuse('An option starts with a typographic dash. Use "-" or "--".');
        if (word === '--') {
            for (const value of pending.splice(0).reverse()) options.given.push({ name: 'url', value });
        } else if (word.startsWith('--')) {
            const [name = '', attached] = word.slice(2).split(/=(.*)/s);
            const negated = name.startsWith('no-') ? LONG_OPTIONS.get(name.slice(3)) : undefined;
            if (negated?.takesValue !== false) add(longOption(name), attached);
            else options.given = options.given.filter((given) => given.name !== negated.name);
            if (negated?.name === 'location') notes.add('--no-location is left out: effects follow redirects.');
        } else if (/^-./.test(word)) {
            for (let index = 1; index < word.length; index++) {
                const letter = word.charAt(index);
                const option =
                    SHORT_OPTIONS.get(letter) ?? refuse(`The option -${letter} is not one that can be imported.`);
                add(option, word.slice(index + 1) || undefined);
                if (option.takesValue) break;
            }
        } else if (word.trim() !== '') options.given.push({ name: 'url', value: word });
    }
    return requests;
}

/** curl takes any start of a name that fits only one option. */
function longOption(name: string): CurlOption {
    const fitting = [...LONG_OPTIONS.values()].filter((option) => option.name.startsWith(name));
    const option = LONG_OPTIONS.get(name) ?? (fitting.length === 1 ? fitting[0] : undefined);
    const shown = /^[\w.-]*/.exec(name)?.[0] ?? '';
    return (
        option ?? refuse(`The option --${shown} is not one that can be imported.${suggest(shown, LONG_OPTIONS.keys())}`)
    );
}
