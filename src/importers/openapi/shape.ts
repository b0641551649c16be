import { isAbsent, isNumeric, isRecord, type Value } from '../../language/value';
import type { Schema } from './schema';

/** A name without its case and its separators, so that `next_page` and `NextPage` are one. */
export function plain(name: string): string {
    return name.toLowerCase().replace(/[^a-z\d]/g, '');
}

/** What a JSON reply, or a field of it, holds: by its schema, and by its example where the schema is silent. */
export class Shape {
    private known: Shape[] | undefined;
    private plainName: string | undefined;

    public constructor(
        public readonly schema: Schema | undefined,
        public readonly example: Value | undefined,
        public readonly keys: readonly string[] = [],
        public readonly isOptional = false,
    ) {}

    public get name(): string {
        return (this.plainName ??= plain(this.keys.at(-1) ?? ''));
    }

    /** As `split` and `paging` write it. */
    public get path(): string {
        const steps = this.keys.map((key) => (/^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`));
        return steps.join('').replace(/^\./, '').replace(/^\[/, '$[');
    }

    public get fields(): Shape[] {
        if (this.known !== undefined) return this.known;
        const examples = new Map(isRecord(this.example) ? Object.entries(this.example) : []);
        const declared = (this.schema?.properties() ?? []).map(({ name, schema, isRequired }) => {
            const field = new Shape(schema, examples.get(name), [...this.keys, name], !isRequired);
            examples.delete(name);
            return field;
        });
        const shown = Array.from(examples, ([name, example]) => new Shape(undefined, example, [...this.keys, name]));
        return (this.known = [...declared, ...shown]);
    }

    public get item(): Shape {
        return new Shape(this.schema?.items, Array.isArray(this.example) ? this.example[0] : undefined);
    }

    public is(type: 'array' | 'object' | 'string' | 'integer' | 'boolean'): boolean {
        const { schema, example } = this;
        if (schema?.with('type') !== undefined || isAbsent(example))
            return schema !== undefined && (schema.mayBe(type) || (type === 'integer' && schema.mayBe('number')));
        if (type === 'array') return Array.isArray(example);
        if (type === 'object') return isRecord(example);
        return type === 'integer' ? isNumeric(example) : typeof example === type;
    }

    public field(name: RegExp): Shape | undefined {
        return this.fields.find((field) => name.test(field.name));
    }
}
