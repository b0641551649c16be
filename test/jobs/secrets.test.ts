import { adminOf, startPlatform, WITH_KEY } from '../applications/support';
import { around, BUSY, coded } from '../steps/support';
import { freshSqliteUrl } from '../support/stores';
import { startEffects } from '../support/worker';
import { get, post, startShop } from './support';

const [SETTING, VARIABLE] = ['key-of-the-user-1234', 'key-of-the-worker-5678'];
const PARAMETERS = { key: '$(settings.key)', both: '$(env:API_KEY)/$(held.id)', id: '$(held.id)' };
const SENT = { key: SETTING, both: `${VARIABLE}/7`, id: 7 };
const JSON_OF_THEM = { key: '$(key)', both: '$(both)', id: '$(id)' };

const UNDOS: [string, (url: string) => object][] = [
    ['an effect', () => ({ effect: 'release', parameters: PARAMETERS })],
    ['a whole message', () => ({ effect: 'release', parameters: { this: PARAMETERS } })],
    ['a call in place', (url) => ({ ...post(`${url}/release`, JSON_OF_THEM), parameters: PARAMETERS })],
];

describe.each(['its own job', 'a job around it'])('an undo that %s runs', (runner) => {
    test.each(UNDOS)('gives a setting and a variable to %s, and the store has neither', async (_, undoOf) => {
        // The undo gets no answer, so its message is kept for operators too.
        const shop = await startShop({ hold: { json: { id: 7 } }, charge: { status: 402 }, release: 'drop' });
        const held = { id: 'held', ...post(`${shop.url}/hold`, {}), undo: undoOf(shop.url) };
        const charged = { id: 'charged', ...post(`${shop.url}/charge`, {}) };
        const jobs =
            runner === 'its own job'
                ? { e: { application: 'crm', steps: [held, charged] } }
                : {
                      inner: { application: 'crm', steps: [held] },
                      e: { steps: [{ id: 'own', effect: 'inner' }, charged] },
                  };
        const release = post(`${shop.url}/release`, JSON_OF_THEM, { parameters: Object.keys(SENT) });
        const config = { applications: { crm: WITH_KEY }, effects: { release, ...jobs } };
        const worker = await (await startPlatform()).start(config, { env: { API_KEY: VARIABLE } });
        await adminOf(worker.url, 'crm', 'ann').setUp({ key: SETTING });

        const { headers } = await worker.call('e', {}, { user: 'ann' });
        expect(JSON.parse(shop.requests[2]!.body)).toEqual(SENT);
        const { database } = worker.runtime.host.store;
        const rows = await Promise.all(
            ['steps', 'ledger'].map((name) => database.read(`SELECT * FROM effects_${name}`)),
        );
        expect(JSON.stringify(rows)).toContain('/held undo');
        expect(JSON.stringify([rows, headers])).not.toMatch(/key-of-the/);
    });
});

describe('a secret that a job has worked out', () => {
    const secret = { id: 'secret', value: "'Bearer ' + token" };
    const parameters = [{ name: 'token', defaultValue: '$(env:API_KEY)' }];
    const use = { id: 'used', effect: 'use', parameters: { key: '$(secret)' } };
    const SENT = `/use {"key":"Bearer ${VARIABLE}"}`;

    async function start(stepsOf: (url: string) => object[]) {
        const shop = await startShop({ pause: [BUSY, { status: 402 }], use: 'drop', find: { json: {} } });
        const effects = {
            use: post(
                `${shop.url}/use`,
                { key: '$(key)' },
                { parameters: ['key'], reconcile: { effect: 'find', found: 'false' }, retry: { attempts: 1 } },
            ),
            find: get(`${shop.url}/find`),
            make: { parameters, map: secret.value },
            e: { parameters, steps: stepsOf(shop.url) },
        };
        const env = { EFFECTS_STORE: freshSqliteUrl(), API_KEY: VARIABLE };
        return {
            shop,
            workerWith: (CRYPT_SECRET?: string) => startEffects({ effects }, { env: { ...env, CRYPT_SECRET } }),
        };
    }
    const pause = (url: string) => ({ id: 'paused', ...post(`${url}/pause`, {}), onFail: 'continue' });
    const inList = (url: string) => [
        {
            id: 'secret',
            steps: [
                { id: 'read', effect: 'find' },
                { ...secret, id: 'own' },
            ],
        },
        pause(url),
        use,
    ];

    test.each<[string, (url: string) => object[]]>([
        ['in a value step', (url) => [secret, pause(url), use]],
        ['in a list of steps', inList],
        ['in a map', (url) => [{ id: 'secret', effect: 'make' }, pause(url), use]],
        [
            'for an undo',
            (url) => [
                secret,
                { id: 'held', ...post(`${url}/hold`, {}), undo: { ...use, id: undefined } },
                { ...pause(url), onFail: undefined },
            ],
        ],
    ])('%s is sent by another worker, and is not readable in the store', async (_, stepsOf) => {
        const { shop, workerWith } = await start(stepsOf);
        const [first, second] = [await workerWith('the-crypt-secret'), await workerWith('the-crypt-secret')];
        const { headers } = await second.again(await first.call('e'));
        expect(shop.calls()).toContain(SENT);
        const { database } = second.runtime.host.store;
        const rows = await Promise.all(
            ['steps', 'ledger'].map((name) => database.read(`SELECT * FROM effects_${name}`)),
        );
        expect(JSON.stringify(rows)).toContain('Bearer $(env:API_KEY)');
        expect(JSON.stringify([rows, headers])).not.toContain(VARIABLE);
    });

    test('is read back for operators, cut to the length that they ask for', async () => {
        const worker = await (await start(inList)).workerWith('the-crypt-secret');
        await worker.call('e');
        const { database, caseListing } = worker.runtime.host.store;
        const [row] = await database.read<any>(`SELECT journal FROM effects_steps WHERE name = '/secret'`);
        expect(await caseListing.rows(row.journal, '/secret', 1, 5)).toEqual([{ name: '/secret', value: '{"inp' }]);
    });

    test.each(['another-secret', undefined])('holds its message back while CRYPT_SECRET is %s', async (other) => {
        const { shop, workerWith } = await start(inList);
        const [first, second] = [await workerWith('the-crypt-secret'), await workerWith(other)];
        const held = await second.again(await first.call('e'));
        expect([held.code, shop.requests.length]).toEqual(['1001', 2]);
        expect(held.headers['result-message']).toContain('CRYPT_SECRET');
        await first.again(held);
        expect(shop.calls()).toContain(SENT);
    });
});

test("a secret in a process's read is not readable in the store, and a redelivery sends nothing", async () => {
    const shop = await startShop();
    const config = {
        effects: {
            key: { parameters: [{ name: 'token', defaultValue: '$(env:API_KEY)' }], map: '{key: token}' },
            use: post(`${shop.url}/use`, { key: '$(key)' }, { parameters: ['key'] }),
            e: get(`${shop.url}/find`),
        },
        ...around({}, 'coded'),
    };
    const signing = coded(async (event) => event.runEffect('use', await event.runEffect('key')), 'Ended');
    const env = { API_KEY: VARIABLE, CRYPT_SECRET: 'the-crypt-secret' };
    const worker = await startEffects(config, { env, ...signing });
    const again = await worker.deliver((await worker.call('e')).sent);
    expect([again.code, shop.calls().filter((call) => call.startsWith('/use'))]).toEqual([
        '0',
        [`/use {"key":"${VARIABLE}"}`],
    ]);
    const rows = JSON.stringify(await worker.runtime.host.store.database.read('SELECT * FROM effects_steps'));
    expect([rows.includes('effect key 1'), rows.includes(VARIABLE)]).toEqual([true, false]);
});
