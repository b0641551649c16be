import { type Answer, type Handler, startApi } from '../support/api';
import { type EffectsOptions, type NodeReply, oneEffect, startEffects } from '../support/worker';

export const records = (count: number) => Array.from({ length: count }, (_, index) => ({ id: index + 1 }));
export const itemsOf = (replies: NodeReply[]) =>
    replies.filter(({ code }) => code === '0' || code === '1010').flatMap(({ items }) => items);

export async function listing(
    answers: Handler | Answer | Answer[],
    query: object,
    more: object,
    options?: EffectsOptions,
) {
    const api = await startApi(answers);
    return {
        api,
        ...(await startEffects(
            oneEffect('Http.Get', { url: `${api.url}/list`, query }, { split: 'items', ...more }),
            options,
        )),
    };
}

export const page = (...items: unknown[]) => ({ json: { items } });
export const reasonOf = (replies: NodeReply[]) => replies.at(-1)!.headers['result-message'];
