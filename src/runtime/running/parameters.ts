import { asSentence, EffectError, messageOf } from '../../base/errors';
import { closest } from '../../base/suggest';
import type { ParameterDefinition } from '../../config/parameter';
import { holds } from '../../language/condition';
import { unreadList } from '../../language/json-parse';
import { LONG_LIST } from '../../language/json-scan';
import { Payload } from '../../language/payload';
import type { Reader, Scope } from '../../language/scope';
import type { Transform } from '../../language/transformer';
import { getField, isAbsent, isRecord, kindOf, type Value } from '../../language/value';
import { type EffectCall, LIST_TIME, SPECIAL_NAMES, withValue } from './call';

/** Gives the value in its declared type, or calls `refuse` with what it must be. */
export type Rule = (value: Value, refuse: (requirement: string) => never) => Value;

export interface Parameter {
    readonly definition: ParameterDefinition;
    readonly readDefault: Reader | undefined;
    readonly rules: readonly Rule[];
    readonly transform: Transform | undefined;
    /** Its `now` is that of its list's first page. */
    readonly hasListTime?: boolean;
}

/** A rule across parameters. */
export interface Check {
    readonly assert: Reader;
    readonly message: string;
}

/** An activity's value for a parameter. */
export interface Binding {
    readonly source: string;
    readonly read: Reader;
}

const MOST_FIELDS_SEARCHED = 500;

/** Applies the default, the checks and the transformer to what the message gave. */
function settle(parameter: Parameter, given: Value | undefined, call: EffectCall): Value | undefined {
    const {
        definition: { name, mandatory },
        readDefault,
        rules,
        transform,
    } = parameter;
    // An explicit null is a value for an optional parameter: it is how a field is cleared.
    let value = given === undefined || (given === null && mandatory) ? readDefault?.(call) : given;
    if (isAbsent(value)) return value;
    for (const rule of rules) {
        value = rule(value, (requirement) => {
            throw new EffectError('input', `The parameter "${name}" must ${requirement}.`);
        });
    }
    if (transform === undefined) return value;
    try {
        const result = transform(Payload.of(value), withValue(call, 'this', value));
        return result instanceof Payload ? value : result;
    } catch (error) {
        throw new EffectError('input', `The parameter "${name}" cannot be transformed: ${messageOf(error)}`);
    }
}

/** Fills `call.values`, or throws one error that names every missing and every bad parameter. */
export function readParameters(
    { parameters, checks }: { readonly parameters: readonly Parameter[]; readonly checks: readonly Check[] },
    bindings: ReadonlyMap<string, Binding>,
    call: EffectCall,
): void {
    const caseData = bindings.size === 0 ? call : caseScope(call);
    let complaints = '';
    for (const parameter of parameters) {
        const { name, mandatory } = parameter.definition;
        const binding = bindings.get(name);
        const isPlain = binding === undefined && parameter.rules.length === 0 && parameter.transform === undefined;
        const unread = isPlain && call.message.body.length > LONG_LIST ? unreadList(call.input, name) : undefined;
        if (unread !== undefined) {
            call.values.set(name, unread);
            continue;
        }
        try {
            const given = binding === undefined ? getField(call.input, name) : binding.read(caseData);
            const value = settle(parameter, given, call);
            if (mandatory && isAbsent(value) && isAbsent(given))
                complaints += ` ${missing(name, binding, call.input, parameters)}`;
            call.values.set(name, value);
        } catch (error) {
            complaints += ` ${messageOf(error)}`;
        }
    }
    if (complaints === '') for (const check of checks) complaints += complaintOf(check, call);
    if (complaints !== '') throw new EffectError('input', complaints.trimStart());
}

function complaintOf({ assert, message }: Check, call: EffectCall): string {
    try {
        return holds('"assert"', assert, call) ? '' : ` ${message}`;
    } catch (error) {
        return ` ${message} ${asSentence(`The check failed: ${messageOf(error)}`)}`;
    }
}

const SPECIAL = new Set([...SPECIAL_NAMES, LIST_TIME]);

/** An activity's templates read the body, except for the special names in their exact spelling. */
function caseScope(call: EffectCall): Scope {
    return { get: (name) => (SPECIAL.has(name) ? call.special(name) : getField(call.input, name)) };
}

function missing(name: string, binding: Binding | undefined, input: Value, all: readonly Parameter[]): string {
    const opening = `The mandatory parameter "${name}" is missing`;
    if (binding !== undefined) return `${opening}: the message has no value for ${binding.source}.`;
    if (!isRecord(input)) return `${opening}: the message is ${kindOf(input)}, not an object.`;
    if (Object.hasOwn(input, name)) return `${opening}: it is null in the message.`;
    const isSpare = (field: string): boolean => all.every(({ definition }) => definition.name !== field);
    const similar = closest(name, Object.keys(input).slice(0, MOST_FIELDS_SEARCHED).filter(isSpare));
    return similar === undefined ? `${opening} from the message.` : `${opening}; the message has "${similar}".`;
}
