import type { Site } from '../config/site';
import { atTime } from '../language/samples';
import type { Reader, Scope } from '../language/scope';
import { type Placeholder, Template } from '../language/template';
import { LIST_TIME } from '../runtime/running/call';
import type { Parameter } from '../runtime/running/parameters';

const READS_CLOCK = /^\$\(=.*\b(?:now|today)\b/is;
/** An API may check that the time in a header is fresh. `If-Modified-Since` is a filter, though. */
const FRESH = /^headers?(?:#(?!.*since$)|$)/i;

/** `read`, with the `now` of its list's first page. */
export function atListTime(read: Reader): Reader {
    return (scope) => atTime(timeIn(scope), () => read(scope));
}

function timeIn(scope: Scope): number | undefined {
    return scope.get(LIST_TIME) as number | undefined;
}

/** Stops `now` in the request of a list, since a filter that moves from page to page shifts the items. */
export class ListClock {
    /** For each name that the request reads, whether only headers that must be fresh do. */
    private readonly isFresh = new Map<string, boolean>();

    public inTemplatesOf(site: Site): Site {
        return site.adapting((template, path) => {
            const isFresh = FRESH.test(path.slice(0, 2).join('#'));
            for (const name of template.placeholders.flatMap(({ reads = [] }) => reads))
                this.isFresh.set(name, isFresh && this.isFresh.get(name) !== false);
            const stopped = (part: Placeholder): Placeholder =>
                READS_CLOCK.test(part.source) ? { ...part, read: atListTime(part.read) } : part;
            const parts = template.parts.map((part) => (isFresh || typeof part === 'string' ? part : stopped(part)));
            return new Template(template.source, parts);
        });
    }

    /** It comes after the templates, which show what the parameter is for. */
    public inParameter(parameter: Parameter): Parameter {
        const { definition, readDefault, transform } = parameter;
        if (this.isFresh.get(definition.name) ?? (definition.name.includes('#') && FRESH.test(definition.name)))
            return parameter;
        return {
            ...parameter,
            hasListTime: true,
            readDefault: readDefault && atListTime(readDefault),
            transform: transform && ((input, scope) => atTime(timeIn(scope), () => transform(input, scope))),
        };
    }
}
