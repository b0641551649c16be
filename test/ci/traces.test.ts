import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkTopology } from '../../src/topology/check';
import { readTopology } from '../../src/topology/read';
import type { Held, Platform } from '../../src/topology/runner/types';
import { catalogueOf, drawn, followerId, items, startScripted, type Call, type Scripted } from '../topology/support';

const folder = join(process.env.SHARED_DIR ?? '../shared', 'reference/traces');
const used = new Set<string>();
const pathOf = (name: string) => (used.add(name), join(folder, name));
const trace = (name: string) => JSON.parse(readFileSync(pathOf(name), 'utf8'));

const ID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24}/g;
const TIMES = ['process-started', 'timestampMs', 'created'];

/** Numbers the ids in order of appearance, so that two values are equal when the same ids are the same. */
function shape(value: unknown) {
    const ids: string[] = [];
    const sorted = JSON.stringify(value, (key, part) => {
        // The local runner has no worker registration to take headers from.
        if (key === 'x-worker-secret') return undefined;
        if (TIMES.includes(key)) return typeof part;
        return part && typeof part === 'object' && !Array.isArray(part)
            ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => a.localeCompare(b)))
            : part;
    });
    return JSON.parse(sorted.replace(ID, (id) => `<${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}>`));
}

function expectRecord(held: Held | undefined, { _id, ...recorded }: any) {
    expect(shape(held)).toEqual(shape({ ...recorded, id: _id, updated: undefined, returnRoutingKey: undefined }));
}

const pick = (headers: any, names: string[]) => Object.fromEntries(names.map((name) => [name, headers[name]]));
const message = ({ headers, body }: Call) => ({ headers, body });

/** Answers each call as recorded, and compares what was sent and when. */
async function replay(name: string, override: (index: number) => Scripted = () => undefined) {
    const recorded = trace(name).calls as any[];
    let index = 0;
    const setup = await startScripted('start -> a -> b', () => override(index++) ?? recorded[index - 1]?.reply);
    await setup.run(recorded[0].sent.body);
    const names = [...new Set(recorded.flatMap(({ sent }) => Object.keys(sent.headers)))];
    const calls = setup.calls.slice(0, recorded.length);
    expect(shape(calls.map(({ node, body, headers }) => ({ node, body, headers: pick(headers, names) })))).toEqual(
        shape(recorded.map(({ node, sent }) => ({ node, ...sent }))),
    );
    // The real limiter refills on a one-second tick of its own.
    calls.forEach(({ atMs }, at) =>
        expect(Math.abs(atMs - recorded[at].atMs)).toBeLessThan(name === 'limit-with-key.json' ? 1000 : 300),
    );
    return setup;
}

test.each([
    ['call-2.1.1.json', '2.1'],
    ['call-3.0.json', '3.0'],
])('%s: the call, and what the follower receives', async (name, platform) => {
    const { request, reply, nextNodeReceived } = trace(name);
    const added = pick(reply.json.headers, ['X-Custom', 'x-num', 'x-obj', 'x-bool', 'result-message']);
    const { run, calls } = await startScripted('start -> a -> b', () => ({ headers: added, body: reply.json.body }), {
        platform: platform as Platform,
    });
    await run(request.json.body);
    expect(calls[0]!.path).toBe(request.path);
    expect(calls[0]!.httpHeaders).not.toHaveProperty('content-type');
    expect(calls[0]!.httpHeaders).toHaveProperty('content-length');
    expect(shape(calls.map(message))).toEqual(shape([request.json, nextNodeReceived]));
});

test('repeat.json: three calls with the original body, then the trash', async () => {
    const { runner, calls } = await replay('repeat.json');
    expect(calls).toHaveLength(3);
    expectRecord(runner.trash()[0], trace('repeat.json').trash);
});

test('limit-with-key.json: calls are paced by the bucket', async () => {
    expect((await replay('limit-with-key.json')).calls).toHaveLength(6);
});

test('limit-without-key.json: the changed body comes back at once', async () => {
    expect((await replay('limit-without-key.json')).hazards()[0]).toContain('without a "limiter-key"');
});

test('timeout-redelivery.json: the same message comes again after 65 s', async () => {
    expect((await replay('timeout-redelivery.json', (index) => (index === 0 ? 'hang' : undefined))).calls).toHaveLength(
        3,
    );
});

test('limit-then-trash.json: the record has nowhere to return to', async () => {
    const { trash } = trace('limit-then-trash.json');
    const { run, runner } = await startScripted('start -> a -> b', (_, earlier) =>
        earlier === 0
            ? { code: 1004, headers: { 'limiter-key': 'k3|;1;1' } }
            : { code: 1006, headers: { 'result-message': 'after limit' } },
    );
    await run(trash.message.body);
    expectRecord(runner.trash()[0], trash);
});

test.each<[string, Scripted]>([
    ['stopAndFail', { code: 1006, body: 'changed', headers: { 'result-message': 'bad thing', 'x-state': 'kept' } }],
    ['thrownError', { status: 400, code: 1006, headers: { 'result-message': 'Error occurred: boom' } }],
    ['replyWasNotJson', { status: 500, raw: '<html>' }],
])('trash.json: %s', async (name, answer) => {
    const recorded = trace('trash.json')[name];
    const { run, runner } = await startScripted('start -> a -> b', () => answer);
    await run(recorded.message.body);
    expectRecord(runner.trash()[0], recorded);
});

test('forward.json and user-task.json: routed to one user task, parked, accepted', async () => {
    const [{ sent, reply }] = trace('forward.json').calls;
    const { stored, followerReceivedAfterAccept } = trace('user-task.json');
    const { run, runner, calls } = await startScripted(
        'start -> route -> user:approved -> b\nroute -> user:needs-review',
        (call) => {
            if (call.node !== 'route') return;
            return {
                ...reply,
                headers: { ...reply.headers, source: undefined, 'force-target-queue': followerId(call, 'approved') },
            };
        },
    );
    await run(sent.body);
    expect(shape(pick(calls[0]!.headers, Object.keys(sent.headers)))).toEqual(shape(sent.headers));
    const [task, ...more] = runner.userTasks();
    expect(more).toEqual([]);
    expectRecord(task, stored);
    runner.accept(task!.id);
    await runner.settled();
    expect(shape([task!.message, message(calls[1]!)])).toEqual(shape([stored.message, followerReceivedAfterAccept]));
});

const only = (call: Call, name: string, body?: string) => ({
    code: 1002,
    body,
    headers: { 'force-target-queue': followerId(call, name) },
});
const DIAMOND = 'start -> fan -> x, y -> join';

test.each<[string, string, (call: Call, earlier: number) => Scripted]>([
    ['diamond', DIAMOND, () => undefined],
    [
        'routedToOneFollower',
        DIAMOND,
        (call) => (call.node === 'fan' ? only(call, 'y', '{"t":"f1","mod":1}') : undefined),
    ],
    [
        'loop',
        'start -> loop -> again -> loop -> exit',
        (call, n) => (call.node === 'loop' ? only(call, n < 2 ? 'again' : 'exit') : undefined),
    ],
    [
        'batch',
        'start -> batch:bat',
        (_, n) => ({ body: items('{}'), ...(n < 2 && { code: 1010 + n, headers: { cursor: `p${n + 2}` } }) }),
    ],
])('ids.json: %s', async (name, lines, script) => {
    const recorded = trace('ids.json')[name];
    const { run, calls } = await startScripted(lines, script);
    await run(recorded[0].body);
    const names = ['correlation-id', 'node-id', 'parent-id', 'previous-node-id', 'process-id', 'cursor'];
    const seen = calls.map(({ node, body, headers }): any => ({ node, body, ...pick(headers, names) }));
    if (name === 'diamond') {
        // Parallel branches arrive in any order.
        const via = (call: any) => seen.find((other) => other['process-id'] === call['process-id']).node;
        const order = (call: any) => `${call.node === 'join' ? 1 : 0}${via(call)}`;
        seen.splice(0, seen.length, ...seen.toSorted((a, b) => order(a).localeCompare(order(b))));
    }
    expect(shape(seen)).toEqual(shape(recorded));
});

test('system-events.json: the topology of that name hears of trash and of finished runs', async () => {
    const { processSuccess, messageInTrash, processFailed } = trace('system-events.json');
    const again = {
        code: 1001,
        headers: { 'repeat-interval': '1', 'repeat-max-hops': '1', 'result-message': 'again' },
    };
    const topologies = [drawn('start -> a'), drawn('start -> hear', 'system-events')];
    const { run, calls } = await startScripted('', ({ node }, n) => (node === 'a' && n === 1 ? again : undefined), {
        topologies,
    });
    await run();
    await run('{"t":"r1"}');
    const heard = calls.filter(({ node }) => node === 'hear').map(({ body }) => JSON.parse(body));
    expect(shape(heard)).toEqual(shape([processSuccess, messageInTrash, processFailed]));
});

const json = { 'content-type': 'application/json' };
const typed = (type: string, body: string | Buffer) => ({ headers: { 'content-type': type }, body });
const START_REQUESTS: Record<string, RequestInit> = {
    key: { headers: { ...json, authorization: 'key' } },
    'wrong key': { headers: { ...json, authorization: 'wrong' } },
    'user body': { body: '{"user":"carol"}' },
    'user header': { headers: { ...json, user: 'dave' } },
    'extra headers': { headers: { ...json, 'correlation-id': 'mine', 'x-signature': 's' } },
    'bad json': { body: '{' },
    scalar: { body: '5' },
    array: { body: '[1]' },
    'empty json': { body: '' },
    'bad json charset': typed('application/json; charset=utf-8', '{'),
    form: typed('application/x-www-form-urlencoded', 'a=1'),
    xml: typed('text/xml', '<a/>'),
    binary: typed('application/octet-stream', Buffer.from([0xff, 0])),
    GET: { method: 'GET', body: undefined },
};
const START_USERS: Record<string, string> = {
    'user path': 'bob',
    'user body': 'carol',
    'user header': 'dave',
    token: 'erin',
};

test.each<any>(trace('starting-point.json'))(
    'starting-point.json: $case',
    async ({ case: name, path, status, reply }) => {
        const { runner, services, calls } = await startScripted('start, webhook:hook -> a -> user:approved');
        const hook = { topology: 'main', node: 'hook', token: 'tok1', user: 'erin' };
        await fetch(`${services.url}/document/Webhook`, { method: 'POST', body: JSON.stringify(hook) });
        const idOf = (node: string) => runner.stations.find(({ ref }) => ref.name === node)!.ref.id;
        const local = (text: string) =>
            text
                .replace(/a{19}23050/, runner.stations[0]!.topologyId)
                .replace(/b{16}2305000(\d)/, (_, digit) => idOf(['start', 'a', 'b', 'hook'][digit]!));
        const response = await fetch(services.url + local(path), {
            method: 'POST',
            headers: json,
            body: '{}',
            ...START_REQUESTS[name],
        });
        const answer = JSON.parse((await response.text()) || 'null');
        expect([response.status, shape(answer)]).toEqual([status, shape(reply)]);
        await runner.settled();
        const started = {
            'correlation-id': answer?.correlation_id,
            user: START_USERS[name] ?? 'orchesty',
            source: name === 'uiRun' ? 'ui' : 'auto',
        };
        expect(calls.map(({ headers }) => pick(headers, [...Object.keys(started), 'x-signature']))).toEqual(
            status === 200 ? [started] : [],
        );
    },
);

test.each<any>(trace('worker-api.json'))(
    'worker-api.json: $method $path',
    async ({ method, path, body, status, reply }) => {
        const { runner, services } = await startScripted('start -> a');
        const url = services.url + path.replace(ID, runner.stations[1]!.ref.id);
        const response = await fetch(url, { method, body: JSON.stringify(body) });
        expect([response.status, shape(await response.json())]).toEqual([status, shape(reply)]);
    },
);

test.each(['example.tplg', 'example.tplg.json'])('%s is read and passes the check', (name) => {
    const topology = readTopology(pathOf(name));
    expect(topology.nodes.map(({ type, name }) => `${type}:${name}`)).toEqual([
        'start:start',
        'connector:create-order',
        'user:order-created',
        'user:order-refused',
    ]);
    expect(topology.edges.map(({ from, to }) => from + to)).toEqual(['n1n2', 'n2n3', 'n2n4']);
    expect(checkTopology(topology, catalogueOf({ 'create-order': {} })).map(({ severity }) => severity)).toEqual([
        'warning',
        'warning',
    ]);
});

test('every recorded trace is replayed', () => {
    expect([...used].sort()).toEqual(readdirSync(folder).sort());
});
