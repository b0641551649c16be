import { isRecord, setField, type Value, type ValueRecord } from './value';

/** The parts of a value that are read: all of it, or some of its fields. */
export class Parts {
    /** Undefined once all of it is read. */
    private fields: Map<string, Parts> | undefined = new Map<string, Parts>();

    public add([field, ...rest]: readonly string[] = []): void {
        if (field === undefined) this.fields = undefined;
        if (field === undefined || this.fields === undefined) return;
        const inner = this.fields.get(field) ?? new Parts();
        this.fields.set(field, inner);
        inner.add(rest);
    }

    /** `value` without the fields that nothing reads. */
    public of(value: Value): Value {
        return this.fields !== undefined && isRecord(value)
            ? this.from((field) => (Object.hasOwn(value, field) ? value[field] : undefined))
            : value;
    }

    /** The same for fields that are asked for one by one, such as the names of a scope. */
    public from(get: (field: string) => Value | undefined): ValueRecord {
        const kept: ValueRecord = {};
        for (const [field, parts] of this.fields ?? []) {
            const value = get(field);
            if (value !== undefined) setField(kept, field, parts.of(value));
        }
        return kept;
    }
}
