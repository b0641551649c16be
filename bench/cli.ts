// How long the commands take from start to end: on the nodes of `features`, and on a small and a large store.
import { ok } from 'node:assert/strict';
import { join } from 'node:path';
import { expectedOf, type Feature, FEATURES, featuresIn, type Order, ordersOf } from './harness/features';
import { type Figure, information, median, type Options, whole } from './harness/figure';
import { Bench } from './harness/workers';
import { storeWith, triggers } from './triggers';

const SIZES = [1000, 500_000];
const ENTRIES = [1000, 200_000];

/** A command's arguments, and whether it has printed what it must. */
type Command = [args: string[], isRight: (stdout: string) => boolean];

async function time(bench: Bench, rounds: number, [args, isRight]: Command, environment: () => object) {
    const times: number[] = [];
    for (let round = 0; round < rounds; round++) {
        const { stdout, ms } = await bench.command(args, environment());
        ok(isRight(stdout), `"${args.join(' ')}" printed ${stdout.slice(0, 500)}`);
        times.push(ms);
    }
    return whole(median(times));
}

function caseOf(node: string, { kind, calls = 0 }: Feature, input: Order, value: unknown): object {
    const replies = Array(calls).fill({ status: 201, body: { order: value } });
    const own = {
        put: { replies: [{ body: { name: value } }] },
        read: { replies: [{ body: value }] },
        collect: { deadline: true },
    }[node];
    return { name: node, node, input, replies, expect: { [kind ? 'items' : 'body']: value }, ...own };
}

function commandsFor(bench: Bench, node: string, feature: Feature, bytes: number): Record<string, Command | false> {
    const sent = ordersOf(bench, bytes)(1);
    const expected = expectedOf(feature, sent);
    const data = ['--data', `@${bench.write('data.json', sent.body)}`];
    const cases = [caseOf(node, feature, sent.order, JSON.parse(expected))];
    const gives = (texts: string[]) => (feature.kind ? `[${texts.join()}]` : texts.join()) === expected;
    const endsOf = ({ finished, userTasks }: Record<'finished' | 'userTasks', { body: unknown }[]>) =>
        [...finished, ...userTasks].map(({ body }) => JSON.stringify(body));
    return {
        // One call leaves its body in an open list.
        call: node !== 'collect' && [['call', node, '--all-pages', ...data], (out) => gives(out.trimEnd().split('\n'))],
        run: [['run', node, '--json', ...data], (out) => gives(endsOf(JSON.parse(out)))],
        test: [['test', bench.write('a.test.json', JSON.stringify({ cases }))], (out) => /1 passed/.test(out)],
    };
}

async function onNodes(bench: Bench, rounds: number): Promise<Figure[]> {
    const connectors = ['--connectors', featuresIn(bench)];
    let stores = 0;
    const freshStore = () => ({ EFFECTS_STORE: `sqlite:${join(bench.folder, `${++stores}.db`)}` });
    const figures: Figure[] = [];
    for (const [node, feature] of FEATURES) {
        const line = node === 'switch' ? 'switch -> user:next, user:other' : node;
        await bench.command(['topology', 'new', node, line, ...connectors]);
        const times: Record<string, string[]> = {};
        for (const bytes of SIZES) {
            for (const [name, command] of Object.entries(commandsFor(bench, node, feature, bytes))) {
                if (!command) continue;
                command[0].push(...connectors);
                (times[name] ??= []).push(await time(bench, rounds, command, freshStore));
            }
        }
        const figure = Object.entries(times).map(([name, [small, large]]) => `${name} ${small} and ${large} ms`);
        figures.push(information(`1 and 500 KB: ${feature.title}`, figure.join(', ')));
    }
    return figures;
}

async function onStores(bench: Bench, rounds: number): Promise<Figure[]> {
    const connectors = ['--connectors', bench.write('triggers.json', JSON.stringify({ triggers }))];
    const id = '3e8'.padStart(32, '0');
    const lists = (count: number) => (out: string) => out.match(/"id":/g)?.length === count;
    const commands: Command[] = [
        [['state', 'list', 'map', '--json', '--limit', '50'], lists(50)],
        [['state', 'get', 'map:ids:777'], (out) => out.trim() === '777'],
        [['state', 'set', 'map:ids:5', '6'], () => true],
        [['state', 'get', 'map:ids:5'], (out) => out.trim() === '6'],
        [['events', 'list', '--json', '--limit', '50'], lists(50)],
        [['events', 'list', '--json', '--state', 'failed'], (out) => !out.includes('"id"')],
        [['events', 'show', id], (out) => out.includes(id)],
    ];
    const stores: string[] = [];
    for (const count of ENTRIES) stores.push(await storeWith(bench, `of-${count}`, count, count));
    const figures: Figure[] = [];
    for (const [args, isRight] of commands) {
        const costs: string[] = [];
        for (const [position, EFFECTS_STORE] of stores.entries()) {
            const ms = await time(bench, rounds, [[...args, ...connectors], isRight], () => ({ EFFECTS_STORE }));
            costs.push(`${ms} ms with ${whole(ENTRIES[position]!)}`);
        }
        figures.push(information(args.join(' ').replace(id, 'ID'), costs.join(', ')));
    }
    return figures;
}

export function run({ rounds }: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => [...(await onNodes(bench, rounds)), ...(await onStores(bench, rounds))]);
}
