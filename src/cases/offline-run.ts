import { EffectError } from '../base/errors';
import type { Environment } from '../base/settings';
import { findConnectorFiles } from '../config/files';
import type { ValueRecord } from '../language/value';
import { currentAsker } from '../loading/offline';
import type { Offline } from '../topology/local-run';
import { type PlacedCase, readCases } from './file';
import { type Exchange, KnownReplies } from './known-replies';
import { viewOf } from './request-view';
import type { Case, CaseReply } from './schema';
import { Script } from './script';
import { withoutConnections } from './seal';
import { Stage } from './stage';
import { standInValue, unsetValuesIn } from './stand-ins';

/** A mail needs these before it can say what it would send. */
const MAIL_SETTINGS = ['SMTP_URL', 'MAIL_FROM'];
const EMPTY_REPLY: CaseReply = { status: 200, headers: {} };

function endsWell({ expect: { outcome = 'ok', result = 'continue' }, replies }: Case): boolean {
    return outcome === 'ok' && ['continue', 'waiting'].includes(result) && replies.length > 0;
}

/** One that the case has the node repeat. */
function isSetback({ error, status }: CaseReply): boolean {
    return error !== undefined || status === 429 || status >= 500;
}

/** Only playing a case tells which request each of its replies answers. */
async function exchangesOf(item: PlacedCase, stage: Stage): Promise<Exchange[]> {
    const script = new Script(item.replies).withLogin(item.login);
    // One that fails is for "test" to report, and its replies up to there are as good as any.
    await stage.play({ ...item, caseId: `case-${item.position}` }, script).catch(() => undefined);
    return (await script.requests()).flatMap((request, index) => {
        const asker = script.outgoing[index]?.asker ?? { effect: '', within: item.node };
        const reply = item.replies[index];
        return reply === undefined || isSetback(reply) ? [] : { asker, request, reply };
    });
}

async function repliesOf(all: readonly PlacedCase[], stage: Stage): Promise<KnownReplies> {
    const replies = new KnownReplies();
    for (const [index, item] of all.entries()) {
        if (!endsWell(item) && all[index + 1]?.continues !== true) continue;
        const exchanges = await exchangesOf(item, stage);
        if (endsWell(item)) replies.add(exchanges);
    }
    return replies;
}

/** Plays the outside world for a whole topology, with the replies of the test cases that end well. */
export async function offlineRun(connectors: string, given: Environment): Promise<Offline> {
    const whenUnset = unsetValuesIn(connectors);
    const files = findConnectorFiles([connectors]).cases.map((file) => readCases(file, whenUnset));
    const all = files.flatMap((file) => file.cases);
    const mail = Object.fromEntries(MAIL_SETTINGS.map((name) => [name, given[name] || standInValue(name)]));
    const environment = Object.assign({ ...given }, ...files.map((file) => file.environment), mail) as Environment;
    const stage = new Stage({ connectors, environment, whenUnset });
    const replies = await withoutConnections(() => repliesOf(all, stage)).finally(() => stage.close());
    const caseOf = (id: string | undefined): Case | undefined => all.find((item) => item.node === id && endsWell(item));

    return {
        environment,
        whenUnset,
        standIn(preview) {
            const asker = currentAsker();
            return new Script([(asker && replies.find(asker, preview)) ?? EMPTY_REPLY]).standIn(preview);
        },
        async send(request, node) {
            const asker = currentAsker() ?? { effect: '', within: node };
            const login = new Script([]).withLogin(caseOf(node)?.login);
            if (login.isLogin(request)) return login.send(request);
            const reply = replies.find(asker, await viewOf(request));
            if (reply !== undefined) return new Script([reply]).send(request);
            const lack = `Offline, "${asker.within}" needs a test case that makes this request and ends well. Write or record one.`;
            throw new EffectError('configuration', lack);
        },
        begin({ nodes, waits }, names) {
            // Nothing may be posted, to the starting point either.
            waits.alwaysPoll();
            const cases = names.map((name) => caseOf(name) ?? caseOf(nodes.get(name)?.node.effect.id));
            return Object.assign({}, ...cases.map((item) => item?.settings)) as ValueRecord;
        },
    };
}
