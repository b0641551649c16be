import { asSentence } from '../base/errors';
import { compilePattern } from '../base/regexp';
import { choices } from '../base/suggest';
import type { CheckDefinition, ParameterDefinition } from '../config/parameter';
import type { Site } from '../config/site';
import { parseDate } from '../language/expression/date-time';
import { toText } from '../language/json';
import { namesOf } from '../language/scope';
import { isNumeric, isRecord, isStructure, kindOf, numberFrom, type Value } from '../language/value';
import { SPECIAL_NAMES } from '../runtime/running/call';
import type { Check, Parameter, Rule } from '../runtime/running/parameters';
import type { Registry } from './registry';
import { compileTransform } from './stanzas';

function asNumber(value: Value): Value | undefined {
    return typeof value === 'string' ? numberFrom(value.trim()) : isNumeric(value) ? value : undefined;
}

function asInteger(value: Value): Value | undefined {
    const digits = /^(-?\d+)(?:\.0+)?$/.exec(toText(asNumber(value)))?.[1];
    return digits === undefined ? undefined : numberFrom(digits);
}

function asBoolean(value: Value): Value | undefined {
    const word = typeof value === 'string' ? value.toLowerCase() : value;
    return word === true || word === 'true' ? true : word === false || word === 'false' ? false : undefined;
}

function asDate(value: Value): Value | undefined {
    const text = toText(value);
    return text.length === 10 && parseDate(text) ? value : undefined;
}

function asDateTime(value: Value): Value | undefined {
    const text = toText(value);
    return text.length > 10 && text === text.trim() && parseDate(text) ? value : undefined;
}

type Conversion = readonly [name: string, convert: (value: Value) => Value | undefined];

const TEXT: Conversion = ['text', (value) => (isStructure(value) ? undefined : toText(value))];
const LIST: Conversion = ['a list', (value) => (Array.isArray(value) ? value : undefined)];

const TYPES: Record<Exclude<ParameterDefinition['type'], 'any'>, Conversion> = {
    text: TEXT,
    string: TEXT,
    number: ['a number', asNumber],
    integer: ['a whole number', asInteger],
    boolean: ['true or false', asBoolean],
    date: ['a date such as 2030-01-31', asDate],
    datetime: ['a date and time such as 2030-01-31T12:00:00Z', asDateTime],
    list: LIST,
    array: LIST,
    object: ['an object', (value) => (isRecord(value) ? value : undefined)],
};

function lengthOf(value: Value): number {
    return Array.isArray(value) ? value.length : toText(value).replace(/[\uD800-\uDBFF]./g, '.').length;
}

/** 1.50 and 1.5 are one number, though each keeps its digits. */
function spelling(value: Value): string {
    return isNumeric(value) ? toText(value).replace(/^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$/, '$1$2') : toText(value);
}

function demand(requirement: string, holds: (value: Value) => boolean): Rule {
    return (value, refuse) => (holds(value) ? value : refuse(requirement));
}

/** The checks that a parameter declares, in order. No refusal quotes the value, which may be personal. */
function compileRules(definition: ParameterDefinition, site: Site): Rule[] {
    const { type, values, pattern, minimum, maximum, minLength, maxLength } = definition;
    const rules: Rule[] = [];
    if (type !== 'any') {
        const [name, convert] = TYPES[type];
        const given = (value: Value): string => (isStructure(value) ? `, not ${kindOf(value)}` : '');
        rules.push((value, refuse) => convert(value) ?? refuse(`be ${name}${given(value)}`));
    }
    if (values !== undefined) {
        const allowed = values.map(toText);
        const spellings = new Set([...allowed, ...values.map(spelling)]);
        rules.push(
            demand(`be ${choices(allowed)}`, (value) => spellings.has(toText(value)) || spellings.has(spelling(value))),
        );
    }
    const expression = pattern === undefined ? undefined : site.at('pattern').attempt(() => compilePattern(pattern));
    if (minimum !== undefined)
        rules.push(demand(`be at least ${minimum}`, (value) => Number(asNumber(value)) >= minimum));
    if (maximum !== undefined)
        rules.push(demand(`be at most ${maximum}`, (value) => Number(asNumber(value)) <= maximum));
    if (minLength !== undefined)
        rules.push(demand(`have a length of at least ${minLength}`, (value) => lengthOf(value) >= minLength));
    if (maxLength !== undefined)
        rules.push(demand(`have a length of at most ${maxLength}`, (value) => lengthOf(value) <= maxLength));
    if (expression !== undefined)
        rules.push(demand(`match ${pattern ?? ''}`, (value) => expression.test(toText(value))));
    return rules;
}

/** `site.names` are the names that a default may use. */
export function compileParameter(definition: ParameterDefinition, site: Site, registry: Registry): Parameter {
    const { mandatory, defaultValue, transform } = definition;
    const hasDefault = defaultValue !== undefined && !(mandatory && defaultValue === '');
    return {
        definition,
        readDefault: hasDefault ? site.at('defaultValue').structure(defaultValue) : undefined,
        rules: compileRules(definition, site),
        transform:
            transform && compileTransform(transform, site.at('transform').withNames(namesOf(SPECIAL_NAMES)), registry),
    };
}

export function compileCheck({ assert, message }: CheckDefinition, site: Site): Check {
    return {
        assert: site.at('assert').expression(assert),
        message: asSentence(message ?? `The parameters do not pass the check "${assert}"`),
    };
}
