import { adminOf, startPlatform, WITH_KEY } from '../applications/support';
import { post, startShop } from './support';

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
