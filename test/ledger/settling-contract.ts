import { LedgerRows } from '../../src/store/ledger';
import { DAY_MS } from '../../src/store/retention';
import { effect, seedWaits, startServed } from '../console/support';
import { type Answer, startApi } from '../support/api';

export function settlingContract(freshUrl: () => string | Promise<string>) {
    async function startPaying(more: object = {}, answers: (Answer | 'drop')[] = ['drop']) {
        const api = await startApi((_request, response) => {
            const answer = answers[api.requests.length - 1] ?? { json: { id: 'second' } };
            return answer === 'drop' ? void response.destroy() : answer;
        });
        const effects = {
            pay: effect('Http.Post', { url: api.url, json: { ref: '$(= uuid())' } }, { into: 'charge', ...more }),
            job: { steps: [{ id: 'paid', effect: 'pay' }], value: '{paid: paid}' },
        };
        const served = await startServed({ effects }, { env: { EFFECTS_STORE: await freshUrl() } });
        const listed = async () => (await served.get('operations?state=uncertain')).rows[0].id as string;
        const settle = async (fields: object) => served.post(`uncertain/${await listed()}/settle`, fields);
        return { api, listed, settle, ...served };
    }

    test('a call that happened lets its retry and its redelivery go on as one message, and is settled once', async () => {
        const { api, worker, listed, post, get } = await startPaying();
        const trashed = await worker.call('pay', { n: 1 });
        const id = await listed();
        expect((await get(`uncertain/${id}`)).sent.request.body).toBe(api.requests[0]!.body);
        const answers = await Promise.all([1, 2].map(() => post(`uncertain/${id}/settle`, { happened: true })));
        expect(answers.map(({ status }) => status).sort()).toEqual([200, 400]);
        const [retried, redelivered] = [await worker.again(trashed), await worker.deliver(trashed.sent)];
        expect([retried.code, retried.body, redelivered.code, api.requests.length]).toEqual(['0', '{"n":1}', '0', 1]);
        expect(retried.headers['effect-progress']).toBe(redelivered.headers['effect-progress']);
    });

    test('a call that did not happen is sent once more, by its retry or its redelivery', async () => {
        const { api, worker, settle } = await startPaying();
        const trashed = await worker.call('pay');
        await settle({ happened: false });
        const repeated = await worker.again(await worker.deliver(trashed.sent));
        for (const reply of [repeated, await worker.again(trashed)])
            expect(reply.json).toEqual({ charge: { id: 'second' } });
        expect(api.requests).toHaveLength(2);
    });

    test("the value reaches a job's later steps, and every message with the same key", async () => {
        const { api, worker, settle } = await startPaying({ once: { key: 'fixed' }, into: undefined });
        const trashed = await worker.call('job');
        await settle({ happened: true, value: '{"id":"first"}' });
        expect((await worker.again(trashed)).json).toEqual({ paid: { id: 'first' } });
        expect([(await worker.call('pay')).json, api.requests.length]).toEqual([{ id: 'first' }, 1]);
    });

    test('settling after a retry says so, and does not take the message on a second time', async () => {
        const { worker, settle } = await startPaying();
        const trashed = await worker.call('pay');
        await worker.again(trashed);
        expect((await settle({ happened: true })).json.sequel).toContain('had been retried already');
        expect((await worker.deliver(trashed.sent)).code).toBe('1006');
    });

    describe.each(['pay', 'job'])('once a call of "%s" is settled as happened, nothing is sent', (node) => {
        test.each<[string, (Answer | 'drop')[], number]>([
            ['was uncertain too', ['drop'], 0],
            ['was refused', [{ status: 409 }], 0],
            ['was repeated and refused', [{ status: 429 }, { status: 429 }, { status: 409 }], 0],
            ['was refused, and each later one for weeks', [{ status: 409 }, { status: 409 }, { status: 409 }], 25],
        ])('although its retry %s', async (_, later, daysBetween) => {
            const { api, worker, listed, post } = await startPaying({ into: undefined }, ['drop', ...later]);
            const { store } = worker.runtime.host;
            let reply = await worker.call(node);
            const first = await listed();
            while (api.requests.length <= later.length) {
                reply = await worker.again(reply);
                for (let day = 0; day < daysBetween; day++) {
                    await store.database.write('UPDATE effects_ledger SET changed_at = changed_at - $1', [DAY_MS]);
                    await new LedgerRows(store.database, store.steps).prune(Date.now());
                }
            }
            await post(`uncertain/${first}/settle`, { happened: true, value: '"first"' });
            const { code, body } = await worker.again(reply);
            expect([code, body, api.requests.length]).toEqual([
                '0',
                expect.stringContaining('first'),
                1 + later.length,
            ]);
        });
    });

    test.each([true, false])('another attempt is then settled as %s, and still nothing is sent', async (happened) => {
        const { api, worker, listed, post, settle } = await startPaying({}, ['drop', 'drop']);
        const trashed = await worker.call('pay');
        const first = await listed();
        const again = await worker.again(trashed);
        await post(`uncertain/${first}/settle`, { happened: true });
        expect((await settle({ happened })).json.sequel).toContain('nothing is sent');
        const [retried, redelivered] = [await worker.again(again), await worker.deliver(again.sent)];
        const ended = happened ? redelivered : await worker.again(redelivered);
        expect([retried.code, ended.code, api.requests.length]).toEqual(['0', '0', 2]);
        expect(ended.headers['effect-progress']).toBe(retried.headers['effect-progress']);
    });

    test('a search puts whole case ids first, ignores case, and says what it has not read', async () => {
        const { get, worker } = await startServed({}, { env: { EFFECTS_STORE: await freshUrl() } });
        await seedWaits(worker.runtime, 1, { caseId: 'Blå-ÆØÅ-Ærø', openedAt: 1 }, 'a');
        await seedWaits(worker.runtime, 1, { caseId: '42', openedAt: 2 }, 'b');
        await seedWaits(worker.runtime, 1100, {}, 'x');
        await seedWaits(worker.runtime, 1, { caseId: 'new ÆØÅ', openedAt: Date.now() }, 'c');
        const found = async (search: string, all = false) => {
            const { rows, isPartial } = await get(`operations?all=${all}&search=${encodeURIComponent(search)}`);
            return [rows.map(({ caseId }: any) => caseId), isPartial];
        };
        expect((await found('42'))[0][0]).toBe('42');
        expect(await found('BLÅ-æøå-ærø')).toEqual([['Blå-ÆØÅ-Ærø'], true]);
        expect(await found('æøå')).toEqual([['new ÆØÅ'], true]);
        expect(await found('æøå', true)).toEqual([['new ÆØÅ', 'Blå-ÆØÅ-Ærø'], false]);
        expect(await get('operations?page=23')).toMatchObject({
            counts: { open: 201 },
            countedTo: 200,
            rows: { length: 3 },
        });
    });
}
