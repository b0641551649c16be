import type { Named } from '../../config/sections';
import type { EffectNode } from '../running/node';
import { receiverOf, type WaitingNode } from './waiting-node';

/** Reports what cannot stand beside a wait or an `await`. */
export function checkWaitUse(node: EffectNode, nodes: Named<EffectNode | undefined>): void {
    const { site, list, definition } = node.effect;
    const awaited = definition.await === undefined ? undefined : nodes.find(definition.await, site.at('await'));
    const own = receiverOf(node);
    if (list !== undefined && own !== undefined)
        site.at('split').error('An effect that waits cannot split. Split in the next node.', 'key');
    if (awaited === undefined) return;
    if (own !== undefined) site.at('await').error('This effect waits already, so it cannot have "await".', 'key');
    else if (awaited.effect.phase !== 'wait') {
        const found = `"${awaited.placement.id}" is ${awaited.effect.core.id}`;
        site.at('await').error(
            `"await" must name a Receive.Http, Receive.Webhook or Receive.Form effect, and ${found}.`,
        );
    }
}

/** For a wait that neither an `await` nor a trigger names, so that only its own URL can end it. */
export function checkKey({ lacksKey, receiver, waiter }: WaitingNode): void {
    if (!lacksKey) return;
    const site = waiter.effect.site.at('implementation');
    const fix = 'Give it a "key", or name the addresses that may call back in "allow".';
    if (receiver.needsKey)
        site.warn('With no "key", this effect can only be used through "await" or a trigger.', 'key');
    else site.error(`This wait has no key and allows any address, so anyone could end it. ${fix}`, 'key');
}
