import { SourceError } from '../../base/errors';
import { suggest } from '../../base/suggest';
import type { Document } from '../../config/document';
import { ProblemsError } from '../../config/problems';
import { toText } from '../../language/json';
import type { StructurePath } from '../../language/structure';
import { getField, isRecord, kindOf, setField, type Value, type ValueRecord } from '../../language/value';
import { CORRECTIONS, Corrections } from './corrections';
import { isMethod } from './operations';
import { type Container, isContainer, type Target, targetsOf } from './overlay-target';

const ACTION_KEYS = ['target', 'description', 'update', 'remove', 'copy'];
const MAX_VALUES = 5_000_000;

type Refuse = (message: string, ...path: StructurePath) => never;

/** A description with OpenAPI Overlays applied to it, in their order. */
export class Overlaid implements Document {
    public readonly file: string;
    public readonly value: Value;
    public readonly corrections = new Corrections();
    public readonly notes: string[] = [];
    /** For a list that has lost items, where those that remain stood in the file. */
    private readonly indexes = new Map<Value | undefined, number[]>();
    private copied = 0;

    public constructor(
        private readonly original: Document,
        overlays: readonly Document[],
    ) {
        this.file = original.file;
        this.value = overlays.length === 0 ? original.value : this.copy(original.value);
        for (const overlay of overlays) this.apply(overlay);
    }

    public locate(...[path, within]: Parameters<Document['locate']>): ReturnType<Document['locate']> {
        let value: Value | undefined = this.value;
        const written = path.map((step) => {
            const indexes = this.indexes.get(value);
            value = getField(value, step);
            return indexes === undefined ? step : (indexes[Number(step)] ?? -1);
        });
        return this.original.locate(written, within);
    }

    private apply(overlay: Document): void {
        const refuse: Refuse = (message, ...path) => {
            throw new ProblemsError([{ severity: 'error', file: overlay.file, ...overlay.locate(path), message }]);
        };
        const [version, actions] = [toText(getField(overlay.value, 'overlay')), getField(overlay.value, 'actions')];
        if (version === '') refuse('This is not an OpenAPI Overlay: it has no "overlay" version.');
        if (!/^1(?:\.[01](?:\.\d+)?)?$/.test(version))
            refuse(`Overlay ${version} cannot be applied. 1.0 and 1.1 can.`, 'overlay');
        if (!Array.isArray(actions) || actions.length === 0)
            return refuse('"actions" must be a list of one or more.', 'actions');
        actions.forEach((action, index) => {
            if (this.act(action, (message, ...path) => refuse(message, 'actions', index, ...path))) return;
            const { line, column } = overlay.locate(['actions', index, 'target']);
            this.notes.push(
                `${overlay.file}:${line}:${column} This target selects nothing, so its action changes nothing.`,
            );
        });
    }

    /** False when it selects nothing. */
    private act(action: Value, refuse: Refuse): boolean {
        if (!isRecord(action)) return refuse(`An action must be an object, not ${kindOf(action)}.`);
        const unknown = Object.keys(action).find((key) => !ACTION_KEYS.includes(key) && !key.startsWith('x-'));
        if (unknown !== undefined) refuse(`An action has no "${unknown}".${suggest(unknown, ACTION_KEYS)}`, unknown);
        if (typeof (action.remove ?? false) !== 'boolean') refuse('"remove" must be true or false.', 'remove');
        const targets = this.select(action, 'target', refuse);
        if (action.remove === true) {
            if (targets.some(({ parent }) => parent === undefined))
                refuse('The whole description cannot be removed.', 'target');
            this.remove(targets);
            return targets.length > 0;
        }
        const update = action.copy === undefined ? action.update : this.source(action, refuse);
        if (update === undefined && action.remove === undefined)
            refuse('An action needs "update", "copy" or "remove".');
        for (const target of update === undefined ? [] : targets) {
            // What is copied from the description is not the user's word.
            const rest = action.copy === undefined ? this.withoutCorrections(target, update ?? null, refuse) : update;
            this.update(target, rest ?? null, refuse);
        }
        return targets.length > 0;
    }

    private select(action: ValueRecord, key: string, refuse: Refuse): Target[] {
        const path = action[key];
        if (typeof path !== 'string' || !path.trim().startsWith('$'))
            return refuse(`"${key}" must be a JSON path that starts with $.`, key);
        try {
            return targetsOf(path.trim(), this.value);
        } catch (error) {
            if (error instanceof SourceError) refuse(error.message, key);
            throw error;
        }
    }

    private source(action: ValueRecord, refuse: Refuse): Value {
        if (action.update !== undefined) refuse('An action takes "update" or "copy", not both.', 'copy');
        const [first, second] = this.select(action, 'copy', refuse);
        if (first === undefined || second !== undefined) return refuse('"copy" must select exactly one value.', 'copy');
        return this.copy(first.value);
    }

    private remove(targets: readonly Target[]): void {
        const lost = new Map<Container | undefined, Set<unknown>>();
        for (const { parent, key } of targets) lost.set(parent, (lost.get(parent) ?? new Set()).add(key));
        for (const [parent, keys] of lost) {
            if (!Array.isArray(parent)) {
                for (const key of keys) Reflect.deleteProperty(parent ?? {}, String(key));
                continue;
            }
            const stays = (_: unknown, index: number): boolean => !keys.has(index);
            this.indexes.set(parent, (this.indexes.get(parent) ?? [...parent.keys()]).filter(stays));
            for (const item of parent.splice(0).filter(stays)) parent.push(item);
        }
    }

    private update({ value, parent, key = '' }: Target, update: Value, refuse: Refuse): void {
        if (Array.isArray(value))
            for (const item of Array.isArray(update) ? update : [update]) value.push(this.copy(item));
        else if (isRecord(value)) {
            if (!isRecord(update))
                refuse(`The target is an object, and cannot be merged with ${kindOf(update)}.`, 'update');
            for (const [field, item] of Object.entries(update)) {
                const old = getField(value, field);
                const merges = Array.isArray(old) ? Array.isArray(item) : isRecord(old) && isRecord(item);
                if (merges) this.update({ value: old ?? null }, item, refuse);
                else setField(value, field, this.copy(item));
            }
        } else if (isContainer(update))
            refuse(`The target is ${kindOf(value)}, and cannot be merged with ${kindOf(update)}.`, 'update');
        else setField((parent ?? {}) as ValueRecord, String(key), update);
    }

    /** Takes out the keys that correct the configuration, and keeps them for their target. */
    private withoutCorrections({ value, key: place }: Target, update: Value, refuse: Refuse): Value {
        if (!isRecord(update)) return update;
        const rest = { ...update };
        for (const [scope, keys] of Object.entries(CORRECTIONS)) {
            for (const key of keys.filter((each) => Object.hasOwn(update, each))) {
                const [patch, fail] = [
                    update[key],
                    (message: string): never => refuse(`"${key}" ${message}.`, 'update', key),
                ];
                Reflect.deleteProperty(rest, key);
                if (scope === 'root' && value !== this.value) fail('belongs to the target $');
                if (scope === 'operation' && !isMethod(String(place)))
                    fail("belongs to an operation, such as $.paths['/orders'].get");
                if (key !== 'x-paging')
                    this.corrections.add(value, key, isRecord(patch) ? patch : fail('must be an object'));
                else this.corrections.setPaging(value, patch !== false && stated().pagingIn(patch, this, fail));
            }
        }
        for (const [field, item] of Object.entries(rest)) {
            const old = getField(value, field);
            if (isRecord(item) && isRecord(value)) {
                if (!isRecord(old)) setField(value, field, {});
                const inner = (message: string, ...path: StructurePath): never =>
                    refuse(message, 'update', field, ...path.slice(1));
                setField(
                    rest,
                    field,
                    this.withoutCorrections({ value: getField(value, field) ?? null, key: field }, item, inner),
                );
            }
        }
        return rest;
    }

    /** Also parts what YAML aliases share, so that a change has one place. */
    private copy(value: Value): Value {
        if (++this.copied > MAX_VALUES)
            throw new Error(`With its overlays, ${this.file} has over ${MAX_VALUES} values.`);
        if (Array.isArray(value)) return value.map((item) => this.copy(item));
        if (!isRecord(value)) return value;
        return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.copy(item)]));
    }
}

/** It needs the configuration's schemas, which most imports do not. */
function stated(): typeof import('./paging/stated') {
    return require('./paging/stated') as typeof import('./paging/stated');
}
