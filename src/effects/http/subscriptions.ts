import { z } from 'zod';
import { EffectError, hasCode, messageOf } from '../../base/errors';
import { template } from '../../config/fields';
import type { Template } from '../../language/template';
import { type Call, type CoreEffectDefinition, defineCoreEffect } from '../define';
import { type Reply, reply } from '../reply';

const choice = z.strictObject({
    event: template().optional().describe("The name of one of the application's webhooks. Default: all."),
    topology: template().optional().describe("The topology that it starts. Default: the webhook's own."),
    node: template().optional().describe("The node that it starts. Default: the webhook's own."),
});

const ACTIONS = [
    ['subscribe', 'Webhook.Subscribe', "Subscribes the user to the webhooks of the effect's application."],
    ['unsubscribe', 'Webhook.Unsubscribe', "Removes the user's subscriptions at the effect's application."],
] as const;

/** An empty choice would stand for all. */
function chosen(key: string, written: Template | undefined, call: Call): string | undefined {
    const text = written?.render(call);
    if (text === '') throw new EffectError('input', `"${key}" is empty. Leave it out to mean all.`);
    return text;
}

/** What the admin's webhook buttons do, as a node. The requests are those of the application's `webhooks`. */
export const subscriptionEffects: CoreEffectDefinition[] = ACTIONS.map(([action, id, description]) =>
    defineCoreEffect({
        id,
        description,
        phase: 'after',
        arguments: choice,
        create(options, { site }) {
            const needs = `${id} needs an "application".`;
            if (site.names.resolve('settings') === undefined) site.error(needs, 'key');
            const choiceOf = (call: Call): Partial<Record<keyof typeof options, string>> => ({
                event: chosen('event', options.event, call),
                topology: chosen('topology', options.topology, call),
                node: chosen('node', options.node, call),
            });
            const perform = async (call: Call): Promise<Reply> => {
                const { event: name, ...place } = choiceOf(call);
                const change = call.install?.changeWebhooks;
                if (change === undefined) throw new EffectError('configuration', needs);
                try {
                    return reply(200, { count: (await change(action, { name, ...place })).length });
                } catch (error) {
                    if (!hasCode(error, 'value')) throw error;
                    return { ...reply(422), reason: messageOf(error) };
                }
            };
            return { perform, preview: (call) => ({ action, ...choiceOf(call) }) };
        },
    }),
);
