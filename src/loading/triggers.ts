import { admitsAnyone, compileAllow } from '../config/callbacks';
import { anyValue } from '../config/fields';
import { fieldIn, findKey } from '../config/normalise';
import { type Entry, Named, type Sections } from '../config/sections';
import type { Site } from '../config/site';
import { type RouteDefinition, triggerSchema } from '../config/trigger';
import { verifySchema } from '../config/verify';
import { compileVerifier } from '../effects/receive/verify';
import { compileResponse, responseSchema } from '../effects/receive/webhook';
import { addDuration } from '../language/expression/date-time';
import { DAY, Duration, parseDuration } from '../language/expression/duration';
import { stringifyJson, toText } from '../language/json';
import { namesOf, NO_NAMES } from '../language/scope';
import { isRecord, isStructure, type Value } from '../language/value';
import { EVENT_NAMES } from '../runtime/triggers/event';
import type { Route, Trigger } from '../runtime/triggers/trigger';
import type { Application } from './applications';
import type { Surroundings } from './effect';

const DEFAULT_REMEMBER = new Duration(7 * DAY);
/** A secret must not come from the request that it checks, so `verify` is read apart, with names of its own. */
const OUTLINE = triggerSchema.extend({ verify: anyValue() });
const ACTIONS = ['start', 'wait', 'respond'] as const;

function compileRespond(raw: Value, site: Site): Route['respond'] {
    const isResponse = isRecord(raw) && Object.keys(raw).every((key) => findKey(responseSchema.shape, key));
    const body = isResponse ? fieldIn(raw, 'body') : undefined;
    if (isResponse && findKey(raw, 'contentType') !== undefined && !isRecord(body)) {
        const response = site.read(responseSchema, raw);
        return response && compileResponse(response, site);
    }
    const read = body === undefined ? site.structure(raw) : site.at('body').structure(body);
    return (scope) => {
        const value = read(scope);
        return isStructure(value)
            ? { contentType: 'application/json; charset=utf-8', body: stringifyJson(value) }
            : { contentType: 'text/plain; charset=utf-8', body: toText(value) };
    };
}

function compileRoute(definition: RouteDefinition, site: Site): Route {
    const { when, wait, caseId, respond } = definition;
    const [action, second] = ACTIONS.filter((key) => definition[key] !== undefined);
    if (action === undefined) site.error('A route needs "start", "wait" or "respond".');
    else if (second !== undefined)
        site.at(second).error(`A route does one thing, and this one has "${action}" already.`, 'key');
    if (wait !== undefined && caseId === undefined)
        site.at('wait').error('"wait" needs "caseId", such as "$(body.order)".', 'key');
    if (wait === undefined && caseId !== undefined) site.at('caseId').error('"caseId" is only for "wait".', 'key');
    return {
        definition,
        site,
        when: when === undefined ? undefined : site.at('when').expression(when),
        respond: respond === undefined ? undefined : compileRespond(respond, site.at('respond')),
    };
}

function compileRemember(written: string | undefined, site: Site): Duration {
    const duration = written === undefined ? DEFAULT_REMEMBER : parseDuration(written);
    if (duration !== undefined && addDuration(0, duration) > 0) return duration;
    site.error('"remember" must be a duration such as "P7D".');
    return DEFAULT_REMEMBER;
}

function compileTrigger({ id, raw, site: place }: Entry, around: Surroundings): Trigger | undefined {
    const { secrets, settings } = around.host;
    const site = place.withNames(namesOf(EVENT_NAMES));
    const definition = site.read(OUTLINE, raw);
    if (definition === undefined) return undefined;
    const application =
        definition.application === undefined
            ? undefined
            : around.application(definition.application, site.at('application'));
    const verifySite = site
        .at('verify')
        .withNames(application ? namesOf(['settings'], { settings: application.settings }) : NO_NAMES);
    const verify = verifySite.read(verifySchema, definition.verify);
    if (verify === undefined) return undefined;

    if (definition.id?.constant !== undefined)
        site.at('id').error(
            'This "id" is the same for all events, so only the first would count. Write it as "$(body.id)".',
        );
    const allows = compileAllow(definition.allow, site);
    if (verify.type === 'none' && admitsAnyone(allows ?? settings.callbackAllow))
        verifySite.warn('This trigger checks nothing and allows any address, so anyone can send its events.', 'key');
    const routes = definition.routes.map((route, index) => compileRoute(route, site.at('routes', index)));
    const last = routes.findIndex(({ when }) => when === undefined);
    if (last >= 0) routes[last + 1]?.site.warn(`No event comes this far, since route ${last + 1} has no "when".`);
    return {
        id,
        definition: { ...definition, verify },
        site,
        verifier: compileVerifier(verify, { name: id, site: verifySite, secrets }),
        remember: compileRemember(definition.remember, site.at('remember')),
        allows,
        application: application?.id,
        routes,
    };
}

/** One with mistakes keeps its name, so that what refers to it is not reported too. */
export function compileTriggers(sections: Sections, around: Surroundings): Named<Trigger | undefined> {
    const triggers = new Named<Trigger | undefined>('trigger');
    for (const entry of sections.triggers.values()) triggers.set(entry.id, compileTrigger(entry, around));
    return triggers;
}

/** Gives each webhook of an application the trigger that it names. */
export function linkWebhooks(applications: readonly Application[], triggers: Named<Trigger | undefined>): void {
    for (const { id, webhooks } of applications) {
        for (const webhook of webhooks) {
            const { definition, site } = webhook;
            if (definition.trigger === undefined) continue;
            const trigger = triggers.find(definition.trigger, site.at('trigger'));
            if (definition.topology !== '')
                site.at('topology').error(
                    'With "trigger", the routes of that trigger say what an event starts.',
                    'key',
                );
            if (trigger?.application !== undefined && trigger.application !== id)
                site.at('trigger').error(`The trigger "${trigger.id}" is for the users of "${trigger.application}".`);
            webhook.trigger = trigger;
        }
    }
}

/** The trigger's connector is an effect that changes nothing: its token is swapped for the event on arrival. */
export function connectorOf({ id, site }: Entry, trigger: Trigger | undefined): Entry {
    const description = trigger?.definition.description || `Gives the event that came to the trigger "${id}".`;
    return { id, site, raw: { description, implementation: { id: 'Const' }, input: 'text', into: null } };
}
