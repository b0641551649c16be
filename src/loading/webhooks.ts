import type { Caller } from '../auth/define';
import { EffectError } from '../base/errors';
import type { WebhookDefinition } from '../config/application';
import type { Site } from '../config/site';
import { toText } from '../language/json';
import { getField, isStructure, type Value, type ValueRecord } from '../language/value';
import type { Trigger } from '../runtime/triggers/trigger';
import { compileApplicationEffect } from './application-effect';
import type { Authenticators, InnerEffect } from './authenticators';

/** One event of an application. Both calls throw when the API does not do as asked. */
export interface Webhook {
    readonly name: string;
    readonly definition: WebhookDefinition;
    readonly site: Site;
    /** Set, once triggers are compiled, when it names one. */
    trigger?: Trigger;
    /** `values` are `url` and the event's parameters. Gives the id by which the API knows the subscription. */
    subscribe(caller: Caller, values: ValueRecord): Promise<string>;
    /** `values` are `id`, `url` and the event's parameters. */
    unsubscribe(caller: Caller, values: ValueRecord): Promise<void>;
}

const GONE = [404, 410];

function usualId(value: Value): Value | undefined {
    return isStructure(value) ? getField(value, 'id') : value;
}

export function compileWebhook(
    application: string,
    name: string,
    definition: WebhookDefinition,
    site: Site,
    authenticators: Authenticators,
): Webhook {
    const step = (key: 'subscribe' | 'find' | 'unsubscribe', names: string[]): InnerEffect => {
        const given = [...names, 'event', ...Object.keys(definition.parameters)];
        const purpose = {
            application,
            key,
            given,
            aim: `${key} "${name}"`,
            tolerated: key === 'unsubscribe' ? GONE : [],
        };
        const run = compileApplicationEffect(definition[key] ?? null, purpose, site.at(key), authenticators);
        const withEvent: InnerEffect = (caller, values) =>
            run(caller, { ...definition.parameters, ...values, event: name });
        return Object.assign(withEvent, { uses: run.uses });
    };
    const [subscribe, unsubscribe] = [step('subscribe', ['url']), step('unsubscribe', ['id', 'url'])];
    const find = definition.find === undefined ? undefined : step('find', ['url']);
    const pickId = definition.id ?? usualId;

    // Some APIs give no id, and remove a subscription by its URL.
    const needsId = unsubscribe.uses?.has('id') === true || definition.id !== undefined;
    return {
        name,
        definition,
        site,
        async subscribe(caller, values) {
            const { value } = await subscribe(caller, values);
            // A reply such as "OK" is no id.
            const id = find !== undefined && definition.id === undefined ? '' : toText(pickId(value));
            if (id !== '' || !needsId || find !== undefined) return id;
            throw new EffectError(
                'value',
                `The API took the subscription "${name}", but its reply has no id there. Set the webhook's "id" or "find", and remove the subscription at the API.`,
            );
        },
        async unsubscribe(caller, values) {
            if (find === undefined || toText(values.id) !== '') {
                await unsubscribe(caller, values);
                return;
            }
            const found = (await find(caller, values)).value;
            for (const one of [found ?? []].flat()) {
                const id = toText(usualId(one));
                if (id === '') throw new EffectError('value', `The "find" of the webhook "${name}" gave no id.`);
                await unsubscribe(caller, { ...values, id });
            }
        },
    };
}
