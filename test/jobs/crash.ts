import type { RunnerEvent } from '../../src/topology/runner/types';
import { seeded } from '../support/crash';
import { runThroughCrashes } from '../support/crash-runs';
import { drawn } from '../topology/support';
import type { CrashPlan } from '../waits/crash';
import { LIST_SIZE, type Order, orderOf, project, startWarehouse, type Warehouse } from './crash-project';

/** A restart after `on-ok` gives the job two copies of its message at the same time. */
const TOPOLOGY = drawn('start -> on-ok -> order -> report\norder -> on-fail', 'orders');

/** `stuck`: an undo is uncertain. */
type End = 'shipped' | 'undone' | 'uncertain' | 'stuck';

/** What the bridge has seen of one order, over all its copies and deliveries. */
interface Seen {
    ends: Set<End>;
    values: Set<string>;
    isInterrupted: boolean;
}

/** What is wrong with the requests that the API got for an order, given how that has ended. */
function faultsOf({ n, lines, boxes, card, invoice }: Order, seen: Seen, api: Warehouse): string[] {
    const own = (names: string[]) => names.filter((name) => name.startsWith(`${n}/`));
    const [writes, undos] = [own(api.writes), own(api.undos)];
    const reserved = lines.map((line) => `${n}/reserve/${line}`);
    const packed = boxes.flat().map((item) => `${n}/pack/${item}`);
    const isBad = boxes.flat().includes('bad');
    const early = isBad ? [`${n}/pack/c`] : [];
    const late = [...reserved, ...packed.slice(0, isBad ? 2 : 4)].reverse();
    const isDeclined = card === 'declined';
    const all = [...reserved, ...packed, `${n}/charge/`, ...(isDeclined ? [] : [`${n}/ship/`])];
    const allUndos = isDeclined ? [...early, ...late] : early;

    const faults: string[] = [];
    const check = (holds: boolean, fault: string) => holds || faults.push(`${n} (${[...seen.ends]}): ${fault}`);
    check(seen.ends.size === 1, 'it has not ended in one way');
    check((api.bases.get(n)?.size ?? 0) <= 1, 'its writes rest on different reads');
    check(
        undos.every((name) => writes.includes(name) && allUndos.includes(name)),
        `it has undone ${undos}`,
    );
    check(!seen.ends.has(isDeclined ? 'shipped' : 'undone'), `its card is ${card}`);
    if (!seen.ends.has('shipped') && !seen.ends.has('undone')) {
        check(seen.ends.has('stuck') || undos.every((name) => early.includes(name)), `it has undone ${undos}`);
        return faults;
    }
    // A box whose write is uncertain is among the errors. It is left as it is, and the job goes on.
    const { errors = Number(isBad), ...value } = JSON.parse([...seen.values][0] ?? '{}');
    const isExact = (name: string) => !(seen.isInterrupted && seen.ends.has('shipped') && name.includes('/pack/'));
    check(String(writes.filter(isExact).sort()) === String(all.filter(isExact).sort()), `it has written ${writes}`);
    check(String(undos.filter(isExact)) === String(allUndos.filter(isExact)), `it has undone ${undos}`);
    if (isDeclined) return faults;
    const missing = packed.filter((name) => !writes.includes(name));
    check(errors > 0 || missing.length + undos.length === 0, 'it has left out a box, and says nothing');
    check(errors === Number(isBad) || seen.isInterrupted, `it has ${errors} errors`);
    check(seen.values.size === 1, 'its deliveries gave different values');
    check(JSON.stringify(value) === JSON.stringify({ n, reserved, invoice }), `it gave ${JSON.stringify(value)}`);
    return faults;
}

/** Runs jobs with loops, undos, a poll and memory while workers are killed and the bridge restarts, all at random. */
export async function jobsCrashTest(plan: CrashPlan) {
    const random = seeded(plan.seed);
    const api = await startWarehouse(random);
    const orders = Array.from({ length: plan.count }, (_, n) => orderOf(n));
    const seen = orders.map((): Seen => ({ ends: new Set(), values: new Set(), isInterrupted: false }));
    const faults: string[] = [];
    const tally = { deliveries: 0, interrupted: 0 };
    /** The orders that took on a list whose call is uncertain. */
    const uncertainLists = new Set<number>();
    function onEvent(event: RunnerEvent) {
        if (event.type === 'hazard') faults.push(event.text);
        if (event.type !== 'step' || !['order', 'report'].includes(event.node.name)) return;
        const { node, next, message, reply } = event;
        const { n } = JSON.parse(message.body) as Order;
        const own = seen[n]!;
        if (next.kind === 'trash') {
            const isUncertain = String(next.held.message.headers['effect-uncertain']) === 'true';
            if (next.reason.includes('Left to undo')) own.ends.add('stuck');
            else if (!isUncertain) faults.push(`${n} is trashed: ${next.reason}`);
            else if (node.name === 'report') uncertainLists.add(n);
            else own.ends.add('uncertain');
        }
        if (node.name !== 'order') return;
        tally.deliveries++;
        if (reply === undefined) {
            tally.interrupted++;
            own.isInterrupted = true;
        } else if (next.kind === 'followers' || next.kind === 'restart') {
            const isShipped = reply.headers['effect-outcome'] === 'ok';
            own.ends.add(isShipped ? 'shipped' : 'undone');
            if (isShipped) own.values.add(reply.body);
        }
    }
    const crashes = await runThroughCrashes(plan, random, {
        config: project(api.url),
        topologies: [TOPOLOGY],
        bodyOf: orderOf,
        atOnce: 12,
        restartShare: 0.15,
        killWithinMs: 50,
        onEvent,
    });

    const listed = api.lists.flat();
    for (const [kind, names] of Object.entries({ write: api.writes, undo: api.undos, body: listed.map(String) })) {
        const doubled = names.toSorted().filter((name, at, sorted) => name === sorted[at - 1]);
        if (doubled.length > 0) faults.push(`each ${kind} must come once, and ${doubled} came again`);
    }
    for (const order of orders) {
        const { ends } = seen[order.n]!;
        faults.push(...faultsOf(order, seen[order.n]!, api));
        const isExcused = orders.some(({ n, invoice }) => invoice === order.invoice && seen[n]!.isInterrupted);
        if ((ends.has('uncertain') || ends.has('stuck')) && !isExcused)
            faults.push(`${order.n} is uncertain without a kill`);
    }
    const ended = (end: End) => seen.filter(({ ends }) => ends.has(end));
    // Only a list whose call is uncertain may not have arrived, and then the order that took it on is missing too.
    const unlisted = orders.filter(({ n }) => seen[n]!.ends.has('shipped') && !listed.includes(n));
    const lostLists = unlisted.filter(({ n }) => uncertainLists.has(n));
    if (unlisted.length > lostLists.length * LIST_SIZE) faults.push(`${unlisted.map(({ n }) => n)} are in no list`);
    return {
        ...tally,
        ...crashes,
        writes: api.writes.length,
        undos: api.undos.length,
        lists: api.lists.length,
        shipped: ended('shipped').length,
        undone: ended('undone').length,
        uncertain: ended('uncertain').length,
        stuck: ended('stuck').length,
        /** They came to their proper end although a worker died under them. */
        recovered: [...ended('shipped'), ...ended('undone')].filter(({ isInterrupted }) => isInterrupted).length,
        faults,
    };
}

/** A run whose kills hit nothing, or in which nothing was undone, would prove little. */
export function expectSound(summary: Awaited<ReturnType<typeof jobsCrashTest>>, { kills }: CrashPlan) {
    expect(summary.faults).toEqual([]);
    expect(summary.kills).toBe(kills);
    const { interrupted, restarts, shipped, undone, lists } = summary;
    expect(Math.min(interrupted, restarts, shipped, undone, lists)).toBeGreaterThan(0);
}
