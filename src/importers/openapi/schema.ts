import { isRecord, type Value } from '../../language/value';
import type { Part } from '../part';

/** Past this many parts a schema is read as allowing anything, so that a web of references cannot stall the import. */
const MOST_PARTS = 200;

export interface Property {
    readonly name: string;
    readonly schema: Schema;
    readonly isRequired: boolean;
    readonly part: Part;
}

/** Many operations share one schema. */
const knownProperties = new WeakMap<object, readonly Property[]>();

/** The top level of a JSON Schema, with `allOf` merged. It never descends, so circular schemas are no trouble. */
export class Schema {
    /** All of these hold. */
    private readonly parts: Part[] = [];
    /** One of these holds. */
    private readonly alternatives: Schema[] = [];
    private isOpaque = false;
    private allowsNull = false;

    public constructor(parts: readonly Part[], seen: ReadonlySet<unknown> = new Set(), budget = { left: MOST_PARTS }) {
        const visited = new Set(seen);
        const pending = [...parts];
        const choices: Part[][] = [];
        for (const part of pending) {
            if (part.isBroken || budget.left-- <= 0) this.isOpaque = true;
            if (budget.left < 0) return;
            for (const step of part.steps) {
                if (!isRecord(step.value) || visited.size === visited.add(step.value).size) continue;
                this.parts.push(step);
                pending.push(...step.itemsAt('allOf'));
                const all = [...step.itemsAt('oneOf'), ...step.itemsAt('anyOf')];
                const real = all.filter((choice) => choice.raw('type') !== 'null' && choice.raw('type') !== null);
                this.allowsNull ||= real.length < all.length;
                if (real.length === 1) pending.push(...real);
                else if (real.length > 1) choices.push(real);
            }
        }
        for (const choice of choices.flat()) this.alternatives.push(new Schema([choice], visited, budget));
    }

    private static anyOf(alternatives: readonly Schema[]): Schema {
        const schema = new Schema([]);
        schema.alternatives.push(...alternatives);
        return schema;
    }

    /** The one type that every value has, when there is one. */
    public get type(): string | undefined {
        const stated = this.with('type')
            ?.words('type')
            .filter((type) => type !== 'null');
        if (stated !== undefined) return stated.length === 1 ? stated[0] : undefined;
        if (this.with('properties') ?? this.with('additionalProperties')) return 'object';
        if (this.with('items')) return 'array';
        const types = new Set(this.alternatives.map(({ type }) => type));
        return types.size === 1 ? [...types][0] : undefined;
    }

    /** Whether it names `type`, alone or as one choice of several. */
    public mayBe(type: string): boolean {
        const stated = this.with('type')?.words('type');
        return stated?.includes(type) ?? (this.type === type || this.alternatives.some((each) => each.mayBe(type)));
    }

    /** It says nothing of its value. */
    public get isBlank(): boolean {
        const says = ['type', 'enum', 'const', 'default', 'format'].some((key) => this.with(key) !== undefined);
        return !says && !this.isOpaque && this.type === undefined && this.alternatives.length === 0;
    }

    public get isNullable(): boolean {
        return (
            this.allowsNull ||
            this.parts.some(
                (part) => part.flag('nullable') ?? part.flag('x-nullable') ?? part.words('type').includes('null'),
            )
        );
    }

    public get isFile(): boolean {
        const isRaw = this.with('contentMediaType') !== undefined && this.with('contentEncoding') === undefined;
        return (
            this.type === 'file' ||
            this.raw('format') === 'binary' ||
            isRaw ||
            this.alternatives.some(({ isFile }) => isFile)
        );
    }

    /** Whether it has fields other than those that `properties` names. */
    public get isOpen(): boolean {
        const opens = (part: Part): boolean =>
            ['additionalProperties', 'patternProperties', 'unevaluatedProperties', 'then'].some((key) =>
                Boolean(part.raw(key)),
            ) ||
            // The subtypes that a discriminator selects add fields of their own.
            (part.raw('discriminator') !== undefined && this.alternatives.length === 0);
        return this.isOpaque || this.parts.some(opens) || this.alternatives.some(({ isOpen }) => isOpen);
    }

    public get items(): Schema {
        const items = new Schema(this.parts.map((part) => part.at('items')));
        const lists = this.alternatives.filter((alternative) => alternative.mayBe('array'));
        items.alternatives.push(...lists.map((list) => list.items));
        return items;
    }

    /** The first part that has `key`. */
    public with(key: string): Part | undefined {
        return this.parts.find((part) => part.raw(key) !== undefined);
    }

    public raw(key: string): Value | undefined {
        return this.with(key)?.raw(key);
    }

    /** Its own properties, and those of every alternative. One that alternatives define differently keeps only its type. */
    public properties(): readonly Property[] {
        const [only, other] = this.parts.filter((part) => part.raw('properties') ?? part.raw('required'));
        if (only === undefined || other !== undefined || this.alternatives.length > 0) return this.mergedProperties();
        const properties = knownProperties.get(only.identity) ?? this.mergedProperties();
        knownProperties.set(only.identity, properties);
        return properties;
    }

    private mergedProperties(): Property[] {
        const definitions = new Map<string, [Part, ...Part[]]>();
        for (const list of this.parts.map((part) => part.at('properties'))) {
            for (const name of list.keys()) definitions.set(name, [list.at(name), ...(definitions.get(name) ?? [])]);
        }
        const required = new Set(this.parts.flatMap((part) => part.words('required')));
        const properties = new Map<string, Property>();
        for (const [name, parts] of definitions) {
            properties.set(name, { name, part: parts[0], schema: new Schema(parts), isRequired: required.has(name) });
        }
        const offered = new Map<string, Property[]>();
        for (const property of this.alternatives.flatMap((alternative) => alternative.properties())) {
            offered.set(property.name, [...(offered.get(property.name) ?? []), property]);
        }
        for (const [name, [first, ...others]] of offered) {
            if (first === undefined || properties.has(name)) continue;
            const agree = others.every(({ part }) => JSON.stringify(part.value) === JSON.stringify(first.part.value));
            const isAlways =
                others.length + 1 === this.alternatives.length &&
                [first, ...others].every(({ isRequired }) => isRequired);
            properties.set(name, {
                ...first,
                schema: agree ? first.schema : Schema.anyOf([first, ...others].map(({ schema }) => schema)),
                isRequired: isAlways || required.has(name),
            });
        }
        return [...properties.values()];
    }
}
