import fc from 'fast-check';
import { BUSY } from '../steps/support';
import type { NodeReply } from '../support/worker';
import { get, post, startJob } from './support';

interface Step {
    /** Without it, the step is a call. */
    steps?: Step[];
    reads: boolean;
    items?: number;
    concurrency: number;
    continues: boolean;
    undoes: boolean;
}

const flags = {
    reads: fc.constantFrom(false, false, true),
    items: fc.option(fc.integer({ min: 0, max: 3 }), { nil: undefined, freq: 2 }),
    concurrency: fc.constantFrom(1, 1, 3),
    continues: fc.constantFrom(false, false, false, true),
    undoes: fc.boolean(),
};
const sequenceOf = (depth: number): fc.Arbitrary<Step[]> =>
    fc.array(
        depth === 0
            ? fc.record(flags)
            : fc.oneof(fc.record(flags), fc.record({ ...flags, steps: sequenceOf(depth - 1) })),
        { minLength: 1, maxLength: 3 },
    );

/** Each call has a name of its own, made of its step and the items around it. */
function written(steps: Step[], url: string, prefix = 's', around = "''"): object[] {
    return steps.map(({ steps: inner, reads, items, concurrency, continues, undoes }, position) => {
        const id = `${prefix}${position}`;
        const place = items === undefined ? around : `${around} + string(item)`;
        const name = `$(CaseId).${id}.$(=${place})`;
        const action = inner
            ? { steps: [{ id: `${id}at`, value: place }, ...written(inner, url, id, `${id}at`)] }
            : reads
              ? get(`${url}/read/${name}`)
              : { ...post(`${url}/write/${name}`, {}), ...(undoes && { undo: post(`${url}/undo/${name}`, {}) }) };
        const loop = items === undefined ? {} : { forEach: JSON.stringify([...Array(items).keys()]), concurrency };
        return { id, ...action, ...loop, ...(continues && { onFail: 'continue' }) };
    });
}

const some = (steps: Step[], holds: (step: Step) => boolean): boolean =>
    steps.some((step) => holds(step) || some(step.steps ?? [], holds));

function stepAt(steps: Step[], name: string): Step {
    return [...name.split('.')[1]!.slice(1)].reduce((step, at) => step.steps![+at]!, { steps } as Step);
}

export function modelContract(storeUrl: () => string | Promise<string>) {
    test('whatever answers are lost, a job ends as it does undisturbed, and sends each write and undo once', async () => {
        const programs = fc.sample(sequenceOf(2), { seed: 20270102, numRuns: 40 });
        let refuses: (name: string) => boolean;
        let isBusy: (call: string) => boolean;
        const taken = new Map<string, string[]>();
        const route = ({ path }: { path: string }) => {
            const [, kind, name] = path.split('/') as [string, string, string];
            const [run, own] = [name.split('.')[0]!, name.slice(name.indexOf('.'))];
            if (isBusy(path)) return BUSY;
            if (kind !== 'read') taken.get(run)!.push(`${kind} ${own}`);
            return kind !== 'undo' && refuses(own) ? { status: 422 } : { json: own };
        };
        const job = await startJob(
            (url) => Object.fromEntries(programs.map((steps, n) => [`e${n}`, { steps: written(steps, url) }])),
            { read: route, write: route, undo: route },
            { env: { EFFECTS_STORE: await storeUrl() } },
        );

        let runs = 0;
        async function run(node: string, losses: boolean[]) {
            const calls: string[] = [];
            taken.set(`run${++runs}`, calls);
            let reply: NodeReply = await job.call(node, {}, { 'correlation-id': `run${runs}` }, ['next', 'on-fail']);
            for (let turn = 0; losses[turn] || reply.code === '1001'; turn++)
                reply = await (losses[turn] ? job.deliver(reply.sent) : job.again(reply));
            return { calls, ending: [reply.headers['force-target-queue'], reply.body] };
        }

        const hashOf = (text: string, salt: number) =>
            [...text].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 1009, salt);

        /** Each retry meets other refusals, and the last none. No write may then stand twice, or be missing. */
        async function retryUntilDone(node: string, salt: number, isWhole: boolean) {
            [refuses, isBusy] = [() => false, () => false];
            const { calls: needed } = await run(node, []);
            const standing = new Set<string>();
            const calls: string[] = [];
            taken.set(`run${++runs}`, calls);
            let reply: NodeReply | undefined;
            for (let round = 0; reply?.code !== '0' && round < 4; round++) {
                refuses = (name) => round < 3 && hashOf(name, salt + round) % 7 === 0;
                reply = await (reply ? job.retry(reply) : job.call(node, {}, { 'correlation-id': `run${runs}` }));
                for (const call of calls.splice(0)) {
                    const [kind, name] = call.split(' ') as [string, string];
                    expect([call, standing.has(name)]).toEqual([call, kind === 'undo']);
                    if (kind === 'undo') standing.delete(name);
                    else if (!refuses(name)) standing.add(name);
                }
            }
            expect(reply!.code).toBe('0');
            if (isWhole) expect([...standing].map((name) => `write ${name}`).sort()).toEqual(needed.sort());
        }
        const trials = fc.record({
            n: fc.nat(programs.length - 1),
            salt: fc.nat(1000),
            losses: fc.array(fc.boolean(), { maxLength: 12 }),
        });
        const seen = { failures: 0, undos: 0 };
        const property = fc.asyncProperty(trials, async ({ n, salt, losses }) => {
            const steps = programs[n]!;
            [refuses, isBusy] = [(name) => hashOf(name, salt) % 7 === 0, () => false];
            const expected = await run(`e${n}`, []);
            const asked = new Set<string>();
            isBusy = (call) => hashOf(call.replace(/run\d+/, ''), salt) % 3 === 0 && asked.size < asked.add(call).size;
            const { calls, ending } = await run(`e${n}`, losses);

            expect(calls).toEqual([...new Set(calls)]);
            expect(ending[0]).toBe(expected.ending[0]);
            // Which items of a loop have started when another fails depends on their timing.
            const races = some(steps, ({ items = 0, concurrency }) => items > 1 && concurrency > 1);
            if (!races) expect({ calls, ending }).toEqual(expected);
            const namesOf = (kind: string) =>
                calls.filter((call) => call.startsWith(kind)).map((call) => call.split(' ')[1]!);
            const undoable = namesOf('write').filter((name) => !refuses(name) && stepAt(steps, name).undoes);
            expect(undoable).toEqual(expect.arrayContaining(namesOf('undo')));
            if (ending[0] === 'id-on-fail') expect(namesOf('undo').sort()).toEqual(undoable.sort());
            if (ending[0] === 'id-on-fail') await retryUntilDone(`e${n}`, salt, !some(steps, (step) => step.continues));
            seen.failures += Number(ending[0] === 'id-on-fail');
            seen.undos += namesOf('undo').length;
        });
        await fc.assert(property, { seed: 20270102, numRuns: 120 });
        expect([seen.failures > 20, seen.undos > 20]).toEqual([true, true]);
    });
}
