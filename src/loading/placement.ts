import { EffectError } from '../base/errors';
import { suggest } from '../base/suggest';
import { type ActivityDefinition, type RouteName, ROUTES } from '../config/effect';
import { ROUTE_KEYS } from '../config/names';
import { findKey } from '../config/normalise';
import type { Site } from '../config/site';
import { toText } from '../language/json';
import { ANY_NAME, namesOf, type Reader } from '../language/scope';
import { compileStructure } from '../language/structure';
import { type Placeholder, Template, type TemplatePart } from '../language/template';
import { isAbsent, type Value, type ValueRecord } from '../language/value';
import type { Effect, Placement, Routes } from '../runtime/running/effect';
import type { Binding } from '../runtime/running/parameters';
import { atListTime } from './list-clock';

const ROUTE_NAMES = new Set(Object.values(ROUTE_KEYS).map((key) => key.toLowerCase()));

function isRouteKey(name: string): boolean {
    return ROUTE_NAMES.has(name.toLowerCase());
}

export function placeEffect(effect: Effect): Placement {
    const { id, site, definition } = effect;
    const declaredRoutes = definition.parameters.filter(({ name }) => isRouteKey(name));
    const defaults = Object.fromEntries(declaredRoutes.map(({ name, defaultValue }) => [name, defaultValue]));
    return {
        id,
        site,
        effect: id,
        description: definition.description ?? '',
        thisField: undefined,
        declared: new Set(effect.parameters.map((parameter) => parameter.definition.name)),
        bindings: new Map(),
        into: definition.into,
        routes: Object.assign(routesIn(defaults, site.at('parameters')), routesIn(definition, site)),
    };
}

/** `"user-$(id)"` with no id would still be a text, and so pass for a value. */
function compileBinding(parameter: string, shape: Value, site: Site): Reader {
    const required = (placeholder: Placeholder): Placeholder => ({
        ...placeholder,
        read(scope): Value {
            const value = placeholder.read(scope);
            if (!isAbsent(value)) return value;
            const fix = `Write ${placeholder.source.slice(0, -1)}?) to go without it.`;
            throw new EffectError(
                'input',
                `The parameter "${parameter}" needs ${placeholder.source}, which has no value. ${fix}`,
            );
        },
    });
    return compileStructure(shape, (source, path) => {
        const template = site.at(...path).template(source);
        if (template.whole !== undefined) return template;
        const isRequired = (part: TemplatePart): part is Placeholder =>
            typeof part === 'object' && part.origin === 'message' && part.isOptional !== true && part.name !== 'error';
        return new Template(
            source,
            template.parts.map((part) => (isRequired(part) ? required(part) : part)),
        );
    });
}

/** What `site` gives under "parameters" for the `names` of an effect. Any other name is a mistake, but for `others`. */
export function compileBindings(
    effect: string,
    names: readonly string[],
    given: ValueRecord,
    site: Site,
    others: readonly string[] = [],
): Map<string, Binding> {
    const declared = namesOf(names);
    const bindings = new Map<string, Binding>();
    for (const [written, value] of Object.entries(given)) {
        const place = site.at('parameters', written);
        const name = declared.resolve(written);
        if (name !== undefined) bindings.set(name, { source: toText(value), read: compileBinding(name, value, place) });
        else if (namesOf(others).resolve(written) === undefined)
            place.error(`"${effect}" has no parameter "${written}".${suggest(written, [...names, ...others])}`, 'key');
    }
    return bindings;
}

export function placeActivity(id: string, activity: ActivityDefinition, site: Site, effect: Effect): Placement {
    const base = placeEffect(effect);
    const given = activity.parameters as ValueRecord;
    const routeKeys = Object.values(ROUTE_KEYS);
    const bindings = compileBindings(effect.id, [...base.declared], given, site.withNames(ANY_NAME), routeKeys);
    for (const { definition, hasListTime } of effect.parameters) {
        const binding = bindings.get(definition.name);
        if (binding && hasListTime) bindings.set(definition.name, { ...binding, read: atListTime(binding.read) });
    }
    const into = [activity.into, base.into].find((field) => field !== undefined);
    return {
        ...base,
        id,
        site,
        description: activity.description ?? base.description,
        thisField: id,
        bindings,
        into: into === undefined ? id : into,
        routes: {
            ...base.routes,
            ...routesIn(activity.parameters, site.at('parameters')),
            ...routesIn(activity, site),
        },
    };
}

function routesIn(keys: Readonly<Record<string, unknown>>, site: Site): Routes {
    const routes: Partial<Record<RouteName, string>> = {};
    for (const outcome of ROUTES) {
        const key = findKey(keys, ROUTE_KEYS[outcome]);
        const follower = key === undefined ? '' : toText(keys[key] as Value | undefined).trim();
        if (follower.includes('$(')) {
            site.at(key ?? '').error(`${ROUTE_KEYS[outcome]} names a follower, and cannot be a template.`);
        } else if (follower !== '') routes[outcome] = follower;
    }
    return routes;
}
