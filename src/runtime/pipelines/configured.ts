import type { ConfiguredProcess, ProcessEventName } from '../../config/pipeline';
import type { Site } from '../../config/site';
import { toText } from '../../language/json';
import { recording } from '../../language/recording';
import { ANY_NAME, type Reader, type Scope } from '../../language/scope';
import { getField, isAbsent, isRecord, type Value, type ValueRecord } from '../../language/value';
import { defineProcess, type ProcessDefinition, type ProcessEvent } from './define';
import { compileRemover, compileWriter } from './fields';

type Assignments = readonly (readonly [name: string, read: Reader])[];

/** A few names describe the event; any other is a field of the body, or of one item when the body is a list. */
class EventScope implements Scope {
    public constructor(
        private readonly event: ProcessEvent,
        private readonly eventName: ProcessEventName,
        private readonly state: ValueRecord,
        private readonly item?: Value,
    ) {}

    public get(name: string): Value | undefined {
        const { event } = this;
        switch (name) {
            case 'state':
                return this.state;
            case 'headers':
                return event.headers as ValueRecord;
            case 'event':
                return this.eventName;
            case 'operation':
                return event.operation;
            case 'CaseId':
                return event.caseId;
            case 'UserId':
            case 'User':
                return event.user;
            case 'error':
                return event.error;
        }
        const body = this.item === undefined ? event.body : this.item;
        return name === 'this' ? body : getField(body, name);
    }
}

function itemsIn(value: Value): Value[] {
    return Array.isArray(value) ? value.flatMap(itemsIn) : [value];
}

function evaluate(assignments: Assignments, scope: Scope): ValueRecord {
    return Object.fromEntries(assignments.map(([name, read]) => [name, read(scope) ?? null]));
}

export interface AttachedProcess extends ProcessDefinition {
    /** Absent for a process in code, which may do anything. */
    readonly configured?: {
        readonly usesState: boolean;
        readonly writes: boolean;
        readonly removes: readonly string[];
    };
    /** `Ended` sees only a batch's last page, so this makes the same changes to the pages before it. */
    readonly pageMask?: ProcessDefinition;
}

export function configuredProcess(
    name: string,
    definition: ConfiguredProcess,
    site: Site,
    writes: boolean,
): AttachedProcess {
    const { on, scope, when, set, remove } = definition;
    const masksResult = (set ?? remove) !== undefined && on.includes('Ended');
    return {
        ...compileProcess(name, definition, site, writes),
        pageMask: masksResult
            ? compileProcess(name, { on, scope, when, set, remove }, site, false, 'Ended')
            : undefined,
    };
}

/** It updates its state, applies its changes, and then runs its effect. With `standsFor`, expressions see that event. */
function compileProcess(
    name: string,
    definition: ConfiguredProcess,
    place: Site,
    writes: boolean,
    standsFor?: ProcessEventName,
): AttachedProcess {
    const used = new Set<string | undefined>();
    const site = place.withNames(recording(ANY_NAME, used));
    const compile = (key: 'state' | 'set' | 'setHeaders' | 'parameters'): Assignments =>
        Object.entries(definition[key] ?? {}).map(([field, source]) => [field, site.at(key, field).expression(source)]);
    const when = definition.when === undefined ? undefined : site.at('when').expression(definition.when);
    const whenReadsState = used.has('state');
    const [updates, headers, parameters] = [compile('state'), compile('setHeaders'), compile('parameters')];
    const edit = compileEdit(compile('set'), definition.remove ?? [], site);
    const { effect, into, removeHeaders = [] } = definition;
    const writeValue = into === undefined ? undefined : compileWriter(into);
    for (const key of ['parameters', 'into'] as const) {
        if (definition[key] !== undefined && effect === undefined)
            site.at(key).error(`"${key}" needs "effect".`, 'key');
    }

    if (definition.recover === true && !definition.on.includes('Exception'))
        site.at('recover').error('"recover" needs "Exception" in "on".', 'key');

    const scopeOf = (event: ProcessEvent, state: ValueRecord, item?: Value): Scope =>
        new EventScope(event, standsFor ?? event.name, state, item);

    const act = (event: ProcessEvent, state: ValueRecord, chosen: boolean[] | undefined): void | Promise<void> => {
        const scope = scopeOf(event, state);
        if (definition.recover === true) event.recover();
        for (const [header, read] of headers) {
            const value = read(scope);
            event.setHeader(header, isAbsent(value) ? undefined : toText(value));
        }
        for (const header of removeHeaders) event.setHeader(header, undefined);
        if (edit !== undefined) {
            let index = 0;
            const editItem = (item: Value): Value => {
                if (Array.isArray(item)) return item.map(editItem);
                return chosen?.[index++] === false ? item : edit(item, scopeOf(event, state, item));
            };
            event.body = editItem(event.body);
        }
        if (effect === undefined) return;
        const input = definition.parameters === undefined ? undefined : evaluate(parameters, scope);
        return event.runEffect(effect, input).then((value) => writeValue?.(event.body, value));
    };

    // A list is judged item by item, so that a mask with a condition cannot miss the items that it is meant for.
    const choose = (event: ProcessEvent, state: ValueRecord): boolean[] | undefined => {
        if (when === undefined) return undefined;
        const items = itemsIn(event.body);
        return (items.length > 0 ? items : [event.body]).map((item) => when(scopeOf(event, state, item)) === true);
    };

    const runWithState = async (event: ProcessEvent): Promise<void> => {
        const chosen = choose(event, whenReadsState ? await event.readState() : {});
        if (chosen?.includes(true) === false) return;
        const update = (state: ValueRecord): ValueRecord => ({
            ...state,
            ...evaluate(updates, scopeOf(event, state)),
        });
        await act(event, await (updates.length > 0 ? event.updateState(update) : event.readState()), chosen);
    };

    const runStateless = (event: ProcessEvent): void | Promise<void> => {
        const chosen = choose(event, {});
        if (chosen?.includes(true) !== false) return act(event, {}, chosen);
    };

    const { description, on, scope } = definition;
    const usesState = updates.length > 0 || used.has('state');
    return {
        ...defineProcess({ name, description, on, scope, run: usesState ? runWithState : runStateless }),
        configured: { usesState, writes, removes: definition.remove ?? [] },
    };
}

/** All values are worked out before any is written, so two fields can swap. The key `this` replaces the whole. */
function compileEdit(
    sets: Assignments,
    paths: readonly string[],
    site: Site,
): ((target: Value, scope: Scope) => Value) | undefined {
    if (sets.length + paths.length === 0) return undefined;
    const writers = sets.map(([path]) => (path === 'this' ? undefined : compileWriter(path)));
    const removers = paths.map((path, index) => site.at('remove', index).attempt(() => compileRemover(path)));
    return (original, scope) => {
        let target = original;
        const values = sets.map(([, read]) => copyOf(read(scope) ?? null));
        values.forEach((value, index) => {
            const write = writers[index];
            if (write === undefined) target = value;
            else write(target, value);
        });
        for (const remove of removers) if (remove) target = remove(target);
        return target;
    };
}

/** A value that was read from the body must not change when the body does. */
function copyOf(value: Value): Value {
    if (Array.isArray(value)) return value.map(copyOf);
    return isRecord(value)
        ? Object.fromEntries(Object.entries(value).map(([field, inner]) => [field, copyOf(inner)]))
        : value;
}
