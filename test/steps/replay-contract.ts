import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { defineProcess } from '../../src';
import { DirectCaller, type Message, newMessage, nextMessage } from '../../src/orchesty/direct';
import { loadRuntime } from '../../src/loading/load';
import { startApi } from '../support/api';
import { afterTest, tempFolder } from '../support/cleanup';
import { BUSY, get, post } from './support';

const STEPS = ['read', 'write', 'write if new', 'busy', 'refused', 'count', 'grow', 'read state', 'random'] as const;
const steps = fc.array(fc.constantFrom(...STEPS), { maxLength: 5 });
const programs = fc.record({ node: fc.constantFrom('read', 'write', 'busy'), Started: steps, Ended: steps });
const withoutIds = (value: unknown) =>
    JSON.stringify(value).replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, 'ID');

export function replayContract(freshUrl: () => string | Promise<string>) {
    test('an execution that stops at any step boundary replays to the same result, and makes each write once', async () => {
        /** For each case, the writes that the API took. A read tells how many, so it differs once one is made. */
        const writes = new Map<string, { trail: unknown[] }[]>();
        const refused = new Set<string>();
        const api = await startApi(({ method, path, query, body }) => {
            const made = writes.get(query.case!)!;
            if (method === 'GET') return { json: made.length };
            const turn = `${query.case} ${made.length}`;
            if (path === '/busy' && refused.size < refused.add(turn).size) return BUSY;
            return { status: path === '/refused' ? 402 : 200, json: made.push(JSON.parse(body)) };
        });

        let stop = { after: Infinity, reached: () => {} };
        // A worker that has stopped does nothing more, and never answers.
        const boundary = () => (stop.after-- === 0 ? new Promise(() => stop.reached()) : undefined);
        const program = defineProcess({
            name: 'program',
            on: ['Started', 'Ended'],
            async run(event) {
                const body = event.body as any;
                const run = async (id: string) => ((await event.runEffect(id)) as any).value;
                let seen = 0;
                await boundary();
                for (const step of body[event.name] as (typeof STEPS)[number][]) {
                    if (step === 'read') body.trail.push((seen = await run('read')));
                    else if (step === 'write if new') body.trail.push(seen % 2 === 0 ? await run('write') : 'known');
                    else if (step === 'refused') body.trail.push(await run(step).catch(() => 'caught'));
                    else if (step === 'read state') body.trail.push((await event.readState()).n ?? 0);
                    else if (step === 'random') body.trail.push(randomUUID());
                    else if (step === 'count' || step === 'grow') {
                        const more = step === 'grow' && { large: 'x'.repeat(2000) };
                        body.trail.push(
                            (await event.updateState((state) => ({ ...state, ...more, n: Number(state.n ?? 0) + 1 })))
                                .n,
                        );
                    } else body.trail.push(await run(step));
                    await boundary();
                }
            },
        });

        const url = (path: string) => `${api.url}/${path}?case=$(CaseId)`;
        const effects: Record<string, object> = { read: get(url('read'), { into: 'value' }) };
        for (const id of ['write', 'busy', 'refused']) effects[id] = post(url(id), '$(this)', { into: 'value' });
        const connectors = tempFolder({
            'c.json': { effects, pipelines: { p: { processes: ['program'], operations: ['*'] } } },
        });
        const environment = { EFFECTS_STORE: await freshUrl() };
        const replicas = [0, 1].map(() => {
            const caller = new DirectCaller(
                loadRuntime({ connectors, environment, extensions: [program], writeLog: () => {} }),
            );
            afterTest(() => caller.close());
            return caller;
        });

        /** Undefined when the run has fewer boundaries. Each answer is a boundary too: it may be lost. */
        async function runStopping({ node, ...own }: { node: string }, after: number) {
            let message: Message = newMessage(JSON.stringify({ ...own, trail: [] }), [], {});
            const made: { trail: unknown[] }[] = [];
            writes.set(message.headers['correlation-id'] as string, made);
            for (let turn = 0; ; turn++) {
                const reply = await new Promise<Message | void>((resolve, reject) => {
                    stop = { after: turn === 0 ? after : stop.after, reached: resolve };
                    const answered = replicas[turn % 2]!.call(
                        { id: node, kind: 'connector', origin: 'effect' },
                        message,
                    );
                    answered.then(async (answer) => (await boundary(), answer)).then(resolve, reject);
                });
                if (reply?.headers['result-code'] === '1001') message = nextMessage(message, reply);
                else if (reply)
                    return {
                        code: reply.headers['result-code'],
                        body: JSON.parse(reply.body),
                        made,
                        stopped: stop.after < 0,
                    };
            }
        }

        let stops = 0;
        const property = fc.asyncProperty(programs, async (given) => {
            const expected = await runStopping(given, Infinity);
            expect(expected.code).toBe('0');
            for (let after = 0; ; after++, stops++) {
                const { stopped, body, made, code } = await runStopping(given, after);
                if (!stopped) return;
                expect(withoutIds([code, body, made])).toBe(withoutIds([expected.code, expected.body, expected.made]));
                // Every id that a write carried is the one that goes on.
                for (const { trail } of made) expect(body.trail.slice(0, trail.length)).toEqual(trail);
            }
        });
        await fc.assert(property, { seed: 20270101, numRuns: 60 });
        expect(stops).toBeGreaterThan(500);
    });
}
