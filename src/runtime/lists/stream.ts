import { digest } from '../../base/digest';
import type { EffectDefinition } from '../../config/effect';
import type { Site } from '../../config/site';
import { parseJson, stringifyJson } from '../../language/json';
import { QUOTED } from '../../language/scanner';
import type { Names, Reader } from '../../language/scope';
import { compileTemplate, type Placeholder, type Template } from '../../language/template';
import { isRecord, type Value } from '../../language/value';
import type { EffectCall } from '../running/call';

/** What a request can read from the message, other than through a parameter. The case's id is new in each run. */
const MESSAGE_NAMES = ['this', 'input', 'rest', 'Role'];
const QUOTED_OR_REFERENCE = new RegExp(
    String.raw`${QUOTED}|(?<![\w.-])(\w+(?:\.[\p{L}\p{N}_-]+|\[\d+\]|\['[^']*'\]|\["[^"]*"\])*)`,
    'gu',
);

export function placeholdersIn(value: Value | undefined, names: Names): Placeholder[] {
    if (Array.isArray(value)) return value.flatMap((inner) => placeholdersIn(inner, names));
    if (isRecord(value)) return placeholdersIn(Object.entries(value), names);
    try {
        return typeof value === 'string' ? compileTemplate(value, names, () => '').placeholders : [];
    } catch {
        // The core effect reports the mistakes in its own templates.
        return [];
    }
}

/** An expression may mix the message with the position or the time, so only its references count. */
function referencesOf(placeholder: Placeholder, names: Names): Placeholder[] {
    if (!placeholder.source.startsWith('$(=')) return [placeholder];
    const references = [...placeholder.source.matchAll(QUOTED_OR_REFERENCE)].flatMap(([, found]) => found ?? []);
    return references.flatMap((reference) => placeholdersIn(`$(${reference})`, names));
}

/** Tells apart the lists that one node reads, each of which has a watermark and seen items of its own. */
export class Stream {
    private readonly parameters: readonly string[];
    private readonly reads: readonly [source: string, read: Reader][];

    public constructor(
        { parameters, paging }: EffectDefinition,
        request: Value | undefined,
        site: Site,
        /** What the configuration says tells them apart. */
        private readonly template: Template | undefined,
        outer: readonly string[] = [],
    ) {
        this.parameters = parameters.map(({ name }) => name);
        const reads = placeholdersIn(this.template ? [] : [request ?? null, paging?.start ?? null], site.names)
            .flatMap((placeholder) => referencesOf(placeholder, site.names))
            .filter(({ name = '' }) => MESSAGE_NAMES.includes(name) || outer.includes(name))
            .filter(({ name = '' }) => name === 'this' || !this.parameters.includes(name))
            .map(({ source, read }) => [source.replace(/\s/g, ''), read] as const);
        this.reads = [...new Map(reads)].sort(([left], [right]) => (left < right ? -1 : 1));
    }

    public keyOf(call: EffectCall): string {
        const key = this.keyByParameters(call);
        if (this.reads.length === 0) return key;
        return `${key}:${digest(stringifyJson(this.reads.map(([, read]) => read(call) ?? null)))}`;
    }

    /**
     * Version 0.1.0 kept one watermark for all that the parameters did not tell apart. Which stream moved it is not
     * known, so the first to come takes it over, and the others start from `initial`.
     */
    public async read(call: EffectCall): Promise<Value | undefined> {
        const { execution } = call;
        const [key, shared] = [this.keyOf(call), this.keyByParameters(call)];
        const own = await execution.host.states.read(key);
        if (own !== undefined) return parseJson(own);
        const inherited = key === shared ? undefined : await execution.host.states.read(shared);
        if (inherited === undefined) return undefined;
        const heir = await execution.update('heir', { key: `heir:${shared}`, apply: (first) => first ?? key });
        if (heir !== key) return undefined;
        return parseJson(await execution.update('inherited', { key, apply: (stored) => stored ?? inherited }));
    }

    private keyByParameters(call: EffectCall): string {
        const given = this.parameters.map((name) => [name, call.get(name)]).filter(([, value]) => value !== undefined);
        const stream = this.template?.render(call) ?? stringifyJson(given.sort());
        return `watermark:${call.node}:${digest(call.user ?? '', stream)}`;
    }
}
