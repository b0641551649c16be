import { unescape } from 'node:querystring';
import { EffectError } from '../../base/errors';
import { toText } from '../../language/json';
import type { Scope } from '../../language/scope';
import type { Placeholder, Template, TemplatePart } from '../../language/template';
import { isAbsent, isRecord, type Value } from '../../language/value';
import { encodeLiteral, percentEncode } from '../escape';
import { isCredentialName, maskCredential } from './credentials';
import { isMandatory, PairTemplate, type RequestContext } from './optional';
import {
    addPairs,
    compileNamedValues,
    encodePairs,
    type ListStyles,
    type NamedValues,
    namesIn,
    spreadFields,
    styleOf,
} from './pairs';
import { type MarkedText } from '../marked';

export interface QueryOptions {
    readonly query?: NamedValues;
    readonly listStyle?: ListStyles;
}

export function nameOfPair(pair: string): string {
    return unescape(pair.replace(/=.*/s, ''));
}

/** The pairs of the URL's own text, then those of `query`. */
export class UrlQuery {
    private readonly writers: ((pairs: string[], scope: Scope) => void)[];
    private readonly secretNames = new Set<string>();
    private readonly taken: ReadonlySet<string>;

    public constructor(
        text: string,
        private readonly url: MarkedText,
        private readonly options: QueryOptions,
        private readonly context: RequestContext,
    ) {
        const { query, listStyle } = options;
        const written = text.split('&').filter((pair) => pair !== '');
        this.taken = new Set([...written.map(nameOfPair), ...namesIn(query)]);
        this.writers = written.map((pair) => this.compilePair(pair));
        if (query === undefined) return;
        const read = compileNamedValues(query, context.site.at('query'), context, this.taken, (name, template) =>
            this.valueOf(name, template.parts),
        );
        this.writers.push((pairs, scope) => {
            for (const pair of encodePairs(read(scope), listStyle)) pairs.push(pair);
        });
    }

    public addTo(pairs: string[], scope: Scope): string[] {
        for (const write of this.writers) write(pairs, scope);
        return pairs;
    }

    public holdsSecret(name: string): boolean {
        return this.secretNames.has(name) || isCredentialName(name);
    }

    private compilePair(pair: string): (pairs: string[], scope: Scope) => void {
        const parts = this.url.partsOf(pair);
        const name = nameOfPair(pair);
        const { listStyle } = this.options;
        if (parts.every((part) => typeof part === 'string')) {
            const literal = encodeLiteral(pair);
            maskCredential(name, unescape(pair.replace(/^[^=]*=?/, '')), this.context.secrets);
            return (pairs) => pairs.push(literal);
        }
        const [first, second] = parts;
        if (parts.length === 2 && typeof first === 'string' && /^[^=]*=$/.test(first) && typeof second === 'object') {
            const [encodedName, style, value] = [
                encodeLiteral(first.slice(0, -1)),
                styleOf(listStyle, name),
                this.valueOf(name, [second]),
            ];
            return (pairs, scope) => addPairs(pairs, encodedName, value.value(scope), style);
        }
        const text = this.valueOf(name, parts.map(encodedPart));
        const whole = parts.length === 1 ? (first as Placeholder) : undefined;
        return (pairs, scope) => {
            const fields = whole?.read(scope);
            const added = isRecord(fields)
                ? encodePairs(spreadFields(fields, '', this.taken), listStyle)
                : [toText(text.value(scope))];
            for (const item of added) if (item !== '') pairs.push(item);
        };
    }

    private valueOf(name: string, parts: readonly TemplatePart[]): Template {
        if (parts.some((part) => typeof part === 'object' && part.origin !== 'message')) this.secretNames.add(name);
        const guarded = parts.map((part) =>
            typeof part === 'object' && isMandatory(part, this.context) === true ? refusingEmptyList(part) : part,
        );
        return new PairTemplate(name, { source: name, parts: guarded });
    }
}

function encodedPart(part: TemplatePart): TemplatePart {
    if (typeof part === 'string') return encodeLiteral(part);
    const read = (scope: Scope): Value | undefined => {
        const value = part.read(scope);
        return isAbsent(value)
            ? undefined
            : [value]
                  .flat()
                  .map((item) => percentEncode(toText(item)))
                  .join(',');
    };
    return { ...part, fixed: undefined, read };
}

/** `?ids=$(ids)` with no ids would ask for, or delete, everything. */
function refusingEmptyList(placeholder: Placeholder): Placeholder {
    const read = (scope: Scope): Value | undefined => {
        const value = placeholder.read(scope);
        if (!Array.isArray(value) || value.some((item) => item !== null)) return value;
        throw new EffectError(
            'input',
            `${placeholder.source} is an empty list, so the mandatory parameter would be left out of the query.`,
        );
    };
    return { ...placeholder, read };
}
