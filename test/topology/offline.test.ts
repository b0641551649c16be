import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { effect, project } from '../cli/support';
import { startApi } from '../support/api';

async function runOffline(cases: object[], ...nodes: string[]) {
    const api = await startApi();
    const effects = {
        list: effect(
            'Http.Get',
            { url: '$(settings.url)/list' },
            { application: 'shop', split: 'items', paging: { type: 'link' } },
        ),
        save: effect('Http.Post', { url: `${api.url}/save`, json: '$(this)', headers: { key: '$(env:UNSET)' } }),
        tell: effect('Mail', { to: 'ada@mill.example', subject: 'Saved', body: 'Done' }, { into: null }),
        gather: effect('Collect', { size: 10, maxWait: 'PT1H' }),
        wait: effect('Receive.Webhook', { field: 'answer', key: 'wait-key-1', deadline: 'PT1S' }),
    };
    const { run, cwd } = project({
        'connectors/a.json': {
            applications: { shop: { settings: { url: 'url' } } },
            effects,
            activities: { saved: { effect: 'save' } },
        },
        'connectors/a.test.json': {
            cases: cases.map((item, index) => ({ name: `${index}`, settings: { url: api.url }, ...item })),
        },
    });
    const { code, stderr } = await run('topology', 'new', 'flow', ...nodes);
    expect({ code, stderr }).toEqual({ code: 0, stderr });
    const { stdout } = await run('run', 'flow', '--offline', '--json', '--data', { saved: {} });
    expect([api.requests, existsSync(join(cwd, '.data'))]).toEqual([[], false]);
    return JSON.parse(stdout);
}

const LIST = {
    node: 'list',
    replies: [
        { headers: { link: '</list?p=2>; rel="next"' }, body: { items: [{ id: 1 }] } },
        { body: { items: [{ id: 2 }] } },
    ],
};
const SAVE = { node: 'save', replies: [{ error: 'refused' }, { body: { saved: true } }] };
const REFUSED = { node: 'save', replies: [{ status: 400 }], expect: { outcome: 'fail' } };
const bodies = (endings: { body: unknown }[]) => endings.map(({ body }) => body);

test('each node gets the replies of its first case that ends well, for every message, and nothing is called', async () => {
    const { finished, ok } = await runOffline([LIST, REFUSED, SAVE], 'list', 'save', 'tell');
    expect([ok, bodies(finished)]).toEqual([true, [{ saved: true }, { saved: true }]]);
});

test("an activity gets its effect's replies", async () => {
    expect(bodies((await runOffline([SAVE], 'saved')).finished)).toEqual([{ saved: { saved: true } }]);
});

test('a request with no case to answer it is not sent', async () => {
    const { trash } = await runOffline([REFUSED], 'save');
    expect(trash).toMatchObject([{ reason: expect.stringContaining('"save" needs a test case') }]);
});

test('a list that is collected, and a wait, come to their ends', async () => {
    expect(bodies((await runOffline([LIST], 'list', 'gather')).finished)).toEqual([[{ id: 1 }, { id: 2 }]]);
    expect((await runOffline([], 'wait')).trace).toContainEqual(
        expect.objectContaining({ node: 'wait', outcome: 'timeout' }),
    );
});

const call = (id: string, method: string, path: string, more: object = {}) => ({
    id,
    ...effect(`Http.${method}`, { url: `http://shop.test${path}` }),
    ...more,
});

/** The bodies that finish, or else the reasons in the trash. */
async function resultOf(files: Record<string, unknown>, data: object, ...options: string[]) {
    const { run } = project(files);
    await run('topology', 'new', 'flow', 'main');
    const { stdout } = await run('run', 'flow', '--offline', '--json', '--data', data, ...options);
    const { finished, trash } = JSON.parse(stdout);
    return [...bodies(finished), ...trash.map(({ reason }: { reason: string }) => reason)];
}

const withCases = (effects: object, ...cases: object[]) => ({
    'connectors/a.json': { effects },
    'connectors/a.test.json': { cases: cases.map((item) => ({ name: 'a case', node: 'main', ...item })) },
});
const replying = (...values: unknown[]) => ({ replies: values.map((body) => ({ body })) });

describe('a reply is chosen by its request', () => {
    const main = {
        steps: [
            call('made', 'Post', '/customers', { when: 'this.isNew' }),
            { id: 'told', ...effect('Mail', { to: 'ada@mill.example', subject: 'Hello', body: 'Hello' }) },
            call('prices', 'Get', '/prices/$(item)', { forEach: 'this.skus' }),
            call('invoice', 'Post', '/invoices'),
        ],
        value: '{made: made, told: told, prices: prices, invoice: invoice}',
    };
    const known = {
        input: { isNew: false, skus: ['a', 'b'] },
        ...replying({ mail: 1 }, { a: 1 }, { b: 2 }, { no: 7 }),
    };
    const fresh = { input: { isNew: true, skus: [] }, ...replying({ id: 3 }, { mail: 1 }, { no: 7 }) };
    const rest = { told: { mail: 1 }, invoice: { no: 7 } };

    test('when a job takes another way than its test cases', async () => {
        const result = await resultOf(withCases({ main }, known, fresh), { isNew: true, skus: ['b', 'a', 'b'] });
        expect(result).toEqual([{ made: { id: 3 }, prices: [{ b: 2 }, { a: 1 }, { b: 2 }], ...rest }]);
    });

    test("and a step that no test case has come to gets no other step's", async () => {
        expect(await resultOf(withCases({ main }, known), { isNew: true, skus: [] })).toEqual([
            expect.stringMatching(/"made".*needs a test case/),
        ]);
    });

    test("or from the test case of a step's own effect", async () => {
        const effects = {
            main: { steps: [{ id: 'a', effect: 'find' }] },
            find: call('', 'Get', '/a', { id: undefined }),
        };
        expect(await resultOf(withCases(effects, { node: 'find', ...replying({ id: 1 }) }), {})).toEqual([{ id: 1 }]);
    });

    test('and equal requests get their replies in turn', async () => {
        const poll = call('job', 'Get', '/job', { until: 'job.done', every: 'PT1S', deadline: 'PT1M' });
        const files = withCases({ main: { steps: [poll] } }, replying({ done: false }, { done: true }));
        expect(await resultOf(files, {})).toEqual([{ done: true }]);
    });
});

test.each(['2.1', '3.0'])('a hand-written node gets the replies of its test case on Orchesty %s', async (platform) => {
    const module = `
        import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
        import RequestDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/RequestDto';
        export default class extends AConnector {
            getName() { return 'main'; }
            async processAction(dto) {
                const get = async (path) => (await this.getSender().send(new RequestDto('http://shop.test/' + path, 'GET', dto))).getJsonBody();
                return dto.setJsonData([await get('login'), await get(dto.getJsonData().id)]);
            }
        }`;
    const login = { url: '/login', body: { user: 'ada' } };
    const cases = [1, 2].map((id) => ({ input: { id }, login, ...replying({ id }) }));
    const files = { ...withCases({}, ...cases), 'connectors/own.ts': module };
    expect(await resultOf(files, { id: 2 }, '--platform', platform)).toEqual([[{ user: 'ada' }, { id: 2 }]]);
});
