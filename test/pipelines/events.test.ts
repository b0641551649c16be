import '../../src/orchesty/sdk';
import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
import ACommonNode from '@orchesty/nodejs-sdk/dist/lib/Commons/ACommonNode';
import RequestDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/RequestDto';
import { PROCESS_EVENTS } from '../../src/config/pipeline';
import { defineProcess } from '../../src/runtime/pipelines/define';
import { type Answer, startApi } from '../support/api';
import { bridgeTo, oneEffect, startEffects } from '../support/worker';

/** Starts `e` (and a hand-written `mine`) inside a pipeline whose first process notes every event. */
async function watched(answers: Answer | Answer[], { method = 'Get', query = {}, more = {}, processes = {} } = {}) {
    const api = await startApi(answers);
    const events: string[] = [];
    const spy = defineProcess({ name: 'spy', on: PROCESS_EVENTS, run: (event) => void events.push(event.name) });
    const config = {
        ...oneEffect(`Http.${method}`, { url: api.url, query }, more),
        processes,
        pipelines: { all: { processes: ['spy', ...Object.keys(processes)], operations: ['e', 'mine*'] } },
    };
    const worker = await startEffects(config, { extensions: [spy], embedded: true });

    class Mine extends AConnector {
        getName() {
            return 'mine';
        }

        async processAction(dto: any) {
            const response = await this.getSender().send(
                new RequestDto(api.url, 'POST' as any, dto, dto.getData()),
                undefined,
                1,
                2,
            );
            return dto.setData(response.getBody());
        }
    }
    worker.registration.container.setNode(new Mine());
    return { ...worker, api, events };
}

test.each([
    ['a plain call', [{}], ['Started', 'Ended']],
    ['a failure', [{ status: 400 }], ['Started', 'Exception']],
    ['a repeat, then success', [{ status: 503 }, {}], ['Started', 'Ended']],
    ['a limit, then success', [{ status: 429 }, {}], ['Started', 'Ended']],
    ['repeats that run out', [{ status: 503 }], ['Started', 'Exception']],
])(
    '%s raises exactly its events, on a generated and on an unmodified hand-written connector',
    async (_, answers, expected) => {
        for (const node of ['e', 'mine']) {
            const worker = await watched(answers);
            const last = (await worker.follow(node)).at(-1)!;
            expect([node, worker.events]).toEqual([node, expected]);
            expect(last.headers['effect-progress']).not.toContain('started');
        }
    },
);

test('a routed failure and a bad message raise Exception, and a stop raises Ended', async () => {
    const worker = await watched([{ status: 400 }, { status: 404 }], {
        more: { outputs: [{ status: 404, continuation: 'ok', result: 'stop' }] },
    });
    await worker.call('e', {}, {}, ['on-fail']);
    await worker.call('e', 'not json');
    await worker.call('e');
    expect(worker.events).toEqual(['Started', 'Exception', 'Started', 'Exception', 'Started', 'Ended']);
});

test('a paged batch raises EventProcessed for each page but the last, and a mask reaches every item', async () => {
    const pages = [
        {
            json: [
                { cpr: 1, n: 1 },
                { cpr: 2, n: 2 },
            ],
        },
        { status: 503 },
        { json: [{ cpr: 3, n: 3 }, { n: 4 }] },
        { json: [{ cpr: 5, n: 5 }] },
    ];
    const worker = await watched(pages, {
        query: { p: '$(page)', q: '$(q)' },
        more: { split: '', paging: { type: 'page', size: 2 }, parameters: ['q'] },
        processes: {
            adapt: { on: ['Started'], set: { q: 'old' } },
            mask: { on: ['EventProcessed', 'Ended'], remove: ['cpr'] },
        },
    });
    const replies = await worker.follow('e', { old: 'x' });
    expect(worker.events).toEqual(['Started', 'EventProcessed', 'EventProcessed', 'Ended']);
    expect(replies.flatMap(({ items }) => items)).toEqual([1, 2, 3, 4, 5].map((n) => ({ n })));
    expect(worker.api.requests.map(({ query }) => query.q)).toEqual(['x', 'x', 'x', 'x']);
});

test.each([{ on: ['Ended'] }, { on: ['Started', 'Ended'], when: 'event = "Ended"' }])(
    'a mask with %j covers every page of a batch',
    async (mask) => {
        const worker = await watched([{ json: [{ cpr: 1 }] }, { json: [{ cpr: 2 }] }, { json: [] }], {
            query: { p: '$(page)' },
            more: { split: '', paging: { type: 'page' } },
            processes: { mask: { ...mask, remove: ['cpr'] } },
        });
        expect((await worker.follow('e')).flatMap(({ items }) => items)).toEqual([{}, {}]);
    },
);

test.each(['e', 'mine'])('what Started changed holds through the repeats and limits of %s', async (node) => {
    const worker = await watched(node === 'e' ? [{ status: 429 }, { status: 503 }, {}] : [{ status: 503 }, {}], {
        query: { id: '$(this.id)' },
        processes: { adapt: { on: ['Started'], set: { id: 'id + 1' }, setHeaders: { 'x-seen': 'operation' } } },
    });
    const replies = await worker.follow(node, { id: 1 });
    for (const { query, body } of worker.api.requests) expect(Number(query.id ?? JSON.parse(body).id)).toBe(2);
    expect([worker.events, replies.at(-1)!.headers['x-seen']]).toEqual([['Started', 'Ended'], node]);
    for (const { code, body } of replies) if (code === '1004') expect(body).toBe('{"id":1}');
});

test('a custom node is wrapped too', async () => {
    const worker = await watched({}, { processes: { mask: { on: ['Ended'], remove: ['cpr'] } } });
    class Mapper extends ACommonNode {
        getName() {
            return 'mine-mapper';
        }

        processAction(dto: any) {
            return dto.setJsonData({ cpr: 1, kept: true });
        }
    }
    worker.registration.container.setNode(new Mapper());
    expect((await bridgeTo(worker.url, () => 'custom').call('mine-mapper')).json).toEqual({ kept: true });
});

test.each(['e', 'mine'])(
    'a process that fails after %s has paid lets no data through, and the retry does not pay again',
    async (node) => {
        const api = await startApi([{ status: 400 }, {}]);
        const payments = await startApi({ json: { cpr: 'private', paid: true } });
        const config = {
            effects: {
                e: { implementation: { id: 'Http.Post', arguments: { url: payments.url } } },
                audit: { implementation: { id: 'Http.Post', arguments: { url: api.url, json: '$(this)' } } },
            },
            processes: { mask: { on: ['Ended'], remove: ['cpr'], effect: 'audit' } },
            pipelines: { all: { processes: ['mask'], operations: ['*'] } },
        };
        const module = `
        import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
        import RequestDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/RequestDto';
        export default class Mine extends AConnector {
            getName() { return 'mine'; }
            async processAction(dto: any) { return dto.setData((await this.getSender().send(new RequestDto('${payments.url}', 'POST', dto))).getBody()); }
        }`;
        const worker = await startEffects(config, { files: { 'mine.ts': module } });
        const failed = await worker.call(node, { in: 1 }, {}, ['next', 'on-fail']);
        expect(failed).toMatchObject({
            code: '1006',
            body: '{"in":1}',
            headers: { 'result-message': expect.stringContaining('The process "mask" failed on Ended') },
        });
        expect(JSON.stringify(failed.headers)).not.toContain('private');
        const retried = await worker.again(failed);
        expect([retried.json, payments.requests.length]).toEqual([{ paid: true }, 1]);
        // The audit effect matches "*" too, and would call itself for ever if it entered the pipeline.
        expect(api.requests.map(({ body }) => body)).toEqual(['{"paid":true}', '{"paid":true}']);
    },
);

test('a failing Started process stops the operation and raises Exception once', async () => {
    const worker = await watched({}, { processes: { broken: { on: ['Started'], set: { a: 'number("x") + {}' } } } });
    expect((await worker.call('e')).headers['result-message']).toContain('The process "broken" failed on Started');
    expect([worker.events, worker.api.requests]).toEqual([['Started', 'Exception'], []]);
});
