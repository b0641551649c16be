import { getField } from '../language/value';
import { planOf } from '../runtime/jobs/plan';
import type { EffectNode } from '../runtime/running/node';
import type { Runtime } from './load';

/** A worker starts without them, and nothing else shows the mistake before the first message. */
export function warnOfUnsetSettings({ host, nodes, summaries, waits, applications }: Runtime): void {
    const { startingPointUrl, callbackUrl, smtpUrl, mailFrom } = host.settings;
    const warn = (setting: string, sequel: string, key: string, ids: string[]): void => {
        if (ids.length > 0)
            host.log.warn(`${setting} is not set, so these ${key} cannot ${sequel}.`, { [key]: ids.sort().join(', ') });
    };
    const calling = (needs: (node: EffectNode) => boolean): string[] =>
        [...nodes].flatMap(([id, { node }]) => ([node, ...(planOf(node.effect)?.called ?? [])].some(needs) ? id : []));
    const isMail = ({ effect }: EffectNode): boolean => effect.core.id === 'Mail';

    if (startingPointUrl === undefined) {
        const starting = [...summaries.values()].flatMap(({ id, resume, starts, trigger }) =>
            (resume ?? starts ?? trigger?.starts[0]) === undefined ? [] : id,
        );
        warn('STARTING_POINT_URL', 'start or resume a run', 'nodes', starting);
    }
    if (callbackUrl === undefined) {
        const sendsUrl = ({ placement }: EffectNode): boolean =>
            waits.context.waitingNodes.get(placement.id.toLowerCase())?.sendsUrl === true;
        warn('CALLBACK_URL', 'say where to call back', 'nodes', calling(sendsUrl));
        const hooked = applications.configured.flatMap(({ id, webhooks }) =>
            webhooks.some(({ trigger }) => trigger !== undefined) ? id : [],
        );
        warn('CALLBACK_URL', 'subscribe to webhooks', 'applications', hooked);
    }
    if (smtpUrl === undefined) warn('SMTP_URL', 'send mail', 'nodes', calling(isMail));
    if (mailFrom === undefined) {
        const lacksSender = (node: EffectNode): boolean =>
            isMail(node) && getField(node.effect.arguments ?? null, 'from') === undefined;
        warn('MAIL_FROM', 'send mail', 'nodes', calling(lacksSender));
    }
}
