import { ROUTE_KEYS } from '../config/names';

const LONGEST_NAME = 80;
const FILLER = /^(?:swagger|openapi|open|oas|rest|restful|api|apis|the|an?|for|of|and|with|v?\d+)$/;

export function wordsOf(text: string): string[] {
    return (
        text
            .normalize('NFKD')
            .replace(/\p{M}/gu, '')
            .match(/[A-Za-z\d]+/g) ?? []
    );
}

export function camelCase(text: string): string {
    const words = wordsOf(text).map((word, index) => {
        const rest = /[a-z]/.test(word) ? word.slice(1) : word.slice(1).toLowerCase();
        return (index === 0 ? word.charAt(0).toLowerCase() : word.charAt(0).toUpperCase()) + rest;
    });
    return words.join('').slice(0, LONGEST_NAME);
}

/** "The Pet Store API v2" gives `pet-store`. */
export function apiName(title: string | undefined): string {
    const words = wordsOf(title?.normalize('NFKD').toLowerCase() ?? '').filter((word) => !FILLER.test(word));
    return words.slice(0, 2).join('-') || 'api';
}

/** `("shop", "X-Api-Key")` gives `SHOP_API_KEY`, and so does `("shop", "shopApiKey")`. */
export function environmentName(api: string, ...parts: string[]): string {
    const words = [api, ...parts].flatMap((part) =>
        wordsOf(part.replace(/^x-/i, '').replace(/([a-z])([A-Z])/g, '$1_$2')),
    );
    return [...new Set(words.map((word) => word.toUpperCase()))].join('_').replace(/^(?=\d)/, 'API_');
}

/** `GET /pets/{id}` gives `getPetsById`. */
export function operationName(method: string, path: string): string {
    return camelCase(`${method.toLowerCase()} ${path.replaceAll('{', ' by ')}`);
}

/** Hands out names that differ in more than case. */
export class UniqueNames {
    /** For each name taken, the last number tried after it. */
    private readonly taken = new Map<string, number>();

    public constructor(reserved: readonly string[] = []) {
        for (const name of reserved) this.take(name);
    }

    /** The first that is free of `wanted` and `second`, or else `second` with a number. */
    public take(wanted: string, second = wanted): string {
        let name = this.taken.has(wanted.toLowerCase()) ? second : wanted;
        while (this.taken.has(name.toLowerCase())) {
            const number = (this.taken.get(second.toLowerCase()) ?? 1) + 1;
            this.taken.set(second.toLowerCase(), number);
            name = `${second}${number}`;
        }
        this.taken.set(name.toLowerCase(), 1);
        return name;
    }
}

/** Names that a message cannot fill, or that an effect may need as they are. A parameter hides the other special names. */
export const RESERVED_PARAMETERS = ['this', 'effect', 'rest', 'settings', ...Object.values(ROUTE_KEYS)];

/** `name` itself, when `$(name)` can spell it. */
export function parameterName(name: string): string {
    return /^[\p{L}\p{N}_$@][\p{L}\p{N}_$@.[\]-]*$/u.test(name) ? name : camelCase(name) || 'value';
}
