import { randomUUID } from 'node:crypto';
import { request } from 'undici';
import { beforeAllTests } from '../support/cleanup';
import type { NodeReply } from '../support/worker';
import { type LoadStore, type Message, readFixture, startUpgraded, type StoreKind } from './support';

const OLD = { by: '0.1.0' };
const NEW = { by: 'now' };
const FOREIGN_KEY = 'ann|crm;60;100';
const OPERATOR_HEADERS = ['effect', 'effect-outcome', 'effect-status', 'effect-reason', 'effect-uncertain'];

const post = (path: string, body: object) => `POST ${path} ${JSON.stringify(body)}`;
const order = (id: string) => post('/orders', { id });

/** All that a follower or an operator may rely on. */
function visible({ code, body, headers }: NodeReply) {
    return { code, body, ...Object.fromEntries(OPERATOR_HEADERS.map((name) => [name, headers[name]])) };
}

function expectOk(reply: NodeReply, json: object) {
    const headers = { effect: reply.sent.node, 'effect-outcome': 'ok', 'effect-status': '200' };
    expect({ ...visible(reply), body: reply.json }).toEqual({ code: '0', body: json, ...headers });
}

/** What 0.1.0 left behind goes on, judged from the wire alone. The tests share a worker, but no message. */
export function upgradeContract(kind: StoreKind, load: LoadStore) {
    const { scripts, messages, seen } = readFixture(kind);
    const old = (name: string) => messages[name]!;
    let worker: Awaited<ReturnType<typeof startUpgraded>>;

    beforeAllTests(async () => (worker = await startUpgraded(await load(scripts))));
    beforeEach(() => {
        worker.mock.answer = undefined;
        worker.sent();
    });

    /** The message makes exactly `requests`, and its redelivery none, for the same reply. */
    async function deliverTwice(message: Message, requests: unknown[] = []) {
        const reply = await worker.deliver(message);
        expect(worker.sent()).toEqual(requests);
        expect(visible(await worker.deliver(message))).toEqual(visible(reply));
        expect(worker.sent()).toEqual([]);
        return reply;
    }

    describe('after effects', () => {
        test.each([
            ['a POST', 'recorded'],
            ['the second POST of a chain', 'chain'],
            ["the POST of a batch's item", 'item'],
            ['a POST that was still running', 'collect'],
        ])('%s gets its recorded reply', async (_, id) => {
            expectOk(await deliverTwice(old(id)), { id, reply: OLD });
        });

        test('a new write is found by its case', async () => {
            await worker.call(old('recorded').node, { id: 'fresh' }, { 'correlation-id': 'after-the-upgrade' });
            const { caseListing } = worker.runtime.host.store;
            expect(await caseListing.writesOf('after-the-upgrade', Number.MAX_SAFE_INTEGER, 10)).toHaveLength(1);
        });

        test("a loop's second pass gets its recorded reply, and the third is sent", async () => {
            const second = await deliverTwice(old('loop'));
            expectOk(second, { id: 'loop', reply: OLD });
            expectOk(await worker.onward(second, second.headers['worker-followers']), { id: 'loop', reply: NEW });
            expect(worker.sent()).toEqual([order('loop')]);
        });

        test.each([
            ['equal items of one page', 'item', ['item-2', 'item-3']],
            ['the branches of a fan-out', 'branch', ['branch-1', 'branch-2']],
            ['branches that have met at one node', 'branch', ['at-join-1', 'at-join-2']],
        ])('%s are each sent once', async (_, id, names) => {
            for (const name of names) expectOk(await deliverTwice(old(name), [order(id)]), { id, reply: NEW });
        });

        test.each([
            ['equal items of one page', 'item', ['item-before-read-2', 'item-before-read-3']],
            ['branches that meet at one node', 'branch', ['before-join-1', 'before-join-2']],
        ])('%s are each sent once after a read', async (_, id, names) => {
            for (const name of [...names, ...names])
                expectOk(await worker.onward(await worker.deliver(old(name))), { id, reply: NEW });
            const read = 'GET /stock';
            expect(worker.sent()).toEqual([read, order(id), read, order(id), read, read]);
        });

        test.each([
            ['a read', 'copy-at-read', ['GET /stock']],
            ['on-ok', 'copy-at-on-ok', []],
            ['a recorded POST', 'passed-on', []],
            ["a run's first node", 'copy-at-start', ['GET /stock']],
            ["an item's read", 'item-before-read', ['GET /stock']],
        ])('a copy that passes %s does not send the POST that its twin sent', async (_, name, reads) => {
            const reply = await worker.onward(await worker.deliver(old(name)));
            expect(worker.sent()).toEqual(reads);
            expectOk(reply, { ...JSON.parse(old(name).body), reply: OLD });
        });

        test.each([
            ['a redelivery', 'killed'],
            ['a collect', 'killed-collect'],
        ])('%s of a POST whose worker was killed is uncertain, and sends nothing', async (_, id) => {
            expect(visible(await deliverTwice(old(id)))).toMatchObject({
                code: '1006',
                'effect-outcome': 'timeout',
                'effect-status': '408',
                'effect-uncertain': 'true',
            });
        });

        test.each([
            ['in the limiter after 429', 'limited'],
            ['in a repeat after Retry-After', 'repeated'],
            ['in the trash after 400', 'refused'],
            ['in the trash as uncertain', 'uncertain'],
        ])('a POST %s is sent once more', async (_, id) => {
            expectOk(await deliverTwice(old(id), [order(id)]), { id, reply: NEW });
        });

        test.each([
            ['refusals', 'limited-last', {}],
            ['attempts', 'repeated-last', { 'retry-after': '30' }],
        ])('the count of %s is not reset', async (_, id, headers) => {
            worker.mock.answer = () => ({ status: 429, headers });
            const reply = await deliverTwice(old(id), [order(id)]);
            expect(visible(reply)).toMatchObject({ code: '1006', 'effect-outcome': 'fail', 'effect-status': '429' });
        });

        test('a paced POST is sent when it is back from the limiter, and keeps only the foreign key', async () => {
            const reply = await deliverTwice(old('paced'), [order('paced')]);
            expectOk(reply, { id: 'paced', reply: NEW });
            expect(reply.headers['limiter-key']).toBe(FOREIGN_KEY);
        });

        test.each([
            ['in a repeat', 'keyed'],
            ['whose worker was killed', 'killed-keyed'],
        ])('a POST %s keeps its idempotency key', async (_, id) => {
            expectOk(await worker.deliver(old(id)), { id, reply: NEW });
            expect(worker.requests.map(({ headers }) => headers['idempotency-key'])).toEqual([seen[id]!.key]);
        });

        test('a POST whose transformer failed is not sent again, and its corrected retry uses the reply', async () => {
            const retried = await deliverTwice(old('unusable'));
            expect(visible(retried)).toMatchObject({ code: '1006', 'effect-outcome': 'fail', 'effect-status': '200' });
            const corrected = { id: 'unusable', parts: 4 };
            const reply = await deliverTwice({ ...old('unusable'), body: JSON.stringify(corrected) });
            expectOk(reply, { ...corrected, reply: 3 });
        });

        test('an uncertain effect is listed until it is dismissed', async () => {
            const { body, headers } = old('uncertain');
            const caseId = headers['correlation-id'];
            const list = async () => JSON.parse(await worker.waits('uncertain', '--json', '--search', caseId));
            const entries = await list();
            expect(entries).toMatchObject([
                { node: 'order', caseId, body, reason: expect.stringContaining('the connection was closed') },
            ]);
            expect(entries[0].request).toBeNull();
            await expect(worker.waits('settle', entries[0].key, '--happened')).rejects.toThrow('would send it again');
            await worker.waits('dismiss', entries[0].key);
            expect(await list()).toEqual([]);
        });
    });

    describe('lists', () => {
        /** The items from this message to the end of its list. */
        async function itemsFrom(message: Message) {
            const replies = [await worker.deliver(message)];
            while (replies.length < 5 && /^101[01]$/.test(replies.at(-1)!.code))
                replies.push(await worker.again(replies.at(-1)!));
            expect(replies.at(-1)!.code).toBe('0');
            return replies.flatMap(({ items }) => items);
        }

        test.each([
            ['from its cursor', 'mid-list', [NEW, NEW], ['GET /list?at=2', 'GET /list?at=3']],
            [
                'from a cursor in the store',
                'stored-cursor',
                [NEW, NEW],
                ['GET /list?at=2-key-of-the-list', 'GET /list?at=3'],
            ],
            ['with the recorded page of a POST', 'posted-page', [OLD, NEW], ['POST /list?at=3']],
            ['with two recorded pages of a POST', 'posted-pages', [OLD, OLD], []],
        ])('a list goes on %s', async (_, name, pages, requests) => {
            expect(await itemsFrom(old(name))).toEqual(pages.map((page, index) => ({ id: index + 2, ...page })));
            expect(worker.sent()).toEqual(requests);
        });

        test('a long list still knows its early pages', async () => {
            worker.mock.answer = () => ({ json: { items: [{ id: 3 }], next: '52' } });
            expect(visible(await worker.deliver(old('long-list')))).toMatchObject({
                code: '1006',
                'effect-reason': expect.stringContaining('page 51 repeats an earlier page'),
            });
        });

        test('a watermark is kept', async () => {
            await worker.call('list.changed', {}, { user: 'ann' });
            await worker.call('list.changed', {}, { user: 'someone-else' });
            expect(worker.sent()).toEqual(['GET /list?since=3', 'GET /list?since=0']);
        });

        test('a run whose last page has gone on still moves its watermark', async () => {
            expect(await itemsFrom(old('watermark-due'))).toEqual([]);
            await worker.call('list.changed', {}, { user: 'bob' });
            expect(worker.sent()).toEqual(['GET /list?since=3']);
        });
    });

    describe('pipelines', () => {
        test('shared state and the state of a case are kept', async () => {
            const reply = await deliverTwice(old('counted'), [order('counted')]);
            expectOk(reply, { id: 'counted', all: 3, own: 2, reply: NEW });
        });

        test('a redelivery neither counts nor sends again for a configured process', async () => {
            expectOk(await deliverTwice(old('audited')), { id: 'audited', n: 2, reply: OLD });
            expect((await worker.call('order.audited', { id: 'new' })).json.n).toBe(4);
        });

        test('a redelivery neither counts nor sends again for a process in code', async () => {
            const reply = await deliverTwice(old('booked'));
            expectOk(reply, { id: 'booked', Started: [OLD, 1, OLD], reply: OLD, Ended: [OLD, 2, OLD] });
            expect((await worker.call('order.booked', { id: 'new' })).json.Ended).toEqual([NEW, 4, NEW]);
        });

        test('a repeat goes on with the body that Started made, and without its POST', async () => {
            const body = { id: 'stamped', ref: seen.stamped!.ref };
            expectOk(await deliverTwice(old('stamped'), [post('/orders', body)]), { ...body, reply: NEW });
        });

        test.each([
            ["a message that a process's 429 paused", 'paused'],
            ['a retry after a process failed on Ended', 'ended-code'],
        ])("%s keeps a hand-written node's answer, and sends only the POST that failed", async (_, id) => {
            const { code, json } = await deliverTwice(old(id), [post('/notices', { id })]);
            expect([code, json]).toEqual(['0', { id, receipt: seen[id]!.receipt }]);
        });

        test("a retry after a process failed on Ended does not send the node's own POST again", async () => {
            const id = 'ended-post';
            expectOk(await deliverTwice(old(id), [post('/notices', { id })]), { id, reply: OLD });
        });

        test("a retry of a list's item repeats no write of a process before the one that failed", async () => {
            expectOk(await deliverTwice(old('ended-item'), [post('/notices', { id: 1 })]), { id: 1, reply: OLD });
        });

        test('a list goes on with the body that Started made, and each page counts once', async () => {
            const { ref } = seen['piped-list']!;
            const second = await worker.deliver(old('piped-list'));
            const third = await worker.again(second);
            expect([second, third].map(({ code, items }) => [code, items])).toEqual([
                ['1010', [{ id: 2 }]],
                ['0', [{ id: 3 }]],
            ]);
            expect(worker.sent()).toEqual([
                `GET /list?at=2&ref=${ref}`,
                `GET /list?at=3&ref=${ref}`,
                post('/audit', { event: 'Ended', n: 3 }),
            ]);
        });
    });

    describe('waits', () => {
        const answered = (id: string) => ({ id, answer: 'yes' });

        /** The status of a callback. Only the path and the query of `url` count. */
        async function callBack(url: string, body = '') {
            const { pathname, search } = new URL(url, worker.callbackUrl);
            const response = await request(worker.callbackUrl + pathname + search, { method: 'POST', body });
            await response.body.dump();
            return response.statusCode;
        }

        const answer = (node: string, id: string) =>
            callBack(`/receive/shop/${node}?processInstanceId=${id}&key=key-of-the-wait&answer=yes`);

        /** A new run that brings `body` to the node of this message. */
        function newRun({ node, headers }: Message, body: string): Message {
            const ofNode = Object.entries(headers).filter(([name]) => name !== 'x-tenant');
            const ids = { 'correlation-id': randomUUID(), 'process-id': randomUUID() };
            return { node, body, headers: { ...Object.fromEntries(ofNode), ...ids } };
        }

        async function expectWaiting(message: Message, requests: string[] = []) {
            const reply = await worker.deliver(message);
            expect(visible(reply)).toMatchObject({ code: '1001', 'effect-outcome': 'waiting' });
            expect(worker.sent()).toEqual(requests);
            return reply;
        }

        async function expectResumed(run: Message, id: string, more = {}) {
            const reply = await deliverTwice(run);
            expectOk(reply, { ...answered(id), ...more });
            expect(reply.headers).toMatchObject({ user: id, 'x-tenant': 'north' });
            expect((await worker.onward(reply)).code).toBe('0');
            expect(worker.sent()).toEqual([post('/invoices', { id, case: seen[id]!.case })]);
        }

        test('an open wait is listed with its deadline, and keeps its message', async () => {
            const entries = JSON.parse(await worker.waits('list', '--json', '--search', 'listed'));
            expect(entries).toMatchObject([{ state: 'open', node: 'approval', caseId: 'listed' }]);
            expect(Date.parse(entries[0].deadline) - Date.parse(entries[0].openedAt)).toBeCloseTo(30 * 86_400_000, -4);
            expect(JSON.parse(await worker.waits('export', 'listed'))).toEqual({ id: 'listed' });
        });

        test('an open wait takes its callback, and keeps what was saved and a foreign limiter key', async () => {
            const poll = await expectWaiting(old('open'));
            expect(await answer('approval', 'open')).toBe(200);
            const reply = await worker.again(poll);
            expectOk(reply, { ...answered('open'), note: 'saved' });
            expect(reply.headers['limiter-key']).toBe(FOREIGN_KEY);
        });

        test.each([
            ['an answered wait', 'answered'],
            ['a finished wait that is redelivered', 'finished'],
            ['a message whose callback came early', 'early'],
        ])('%s goes on with its data, and takes no other callback', async (_, id) => {
            expectOk(await deliverTwice(old(id)), answered(id));
            expect(await answer('approval', id)).toBe(409);
        });

        test('a wait that timed out waits afresh on its retry, with what was saved', async () => {
            const poll = await expectWaiting(old('timed-out'));
            expect(await answer('approval.short', 'timed-out')).toBe(200);
            expectOk(await worker.again(poll), { ...answered('timed-out'), note: 'saved' });
        });

        test.each([
            ['its headers and its case', 'parked'],
            ['the body that Started made, and without its POST', 'parked-stamped'],
        ])('a parked wait resumes with %s', async (_, id) => {
            expect(await answer(old(id).node, id)).toBe(200);
            const { path, body } = await worker.resumeOf(id);
            expect(path).toBe(`/topologies/orders/nodes/resume/user/${id}/run-by-name`);
            // A redelivery of the run that parked it must not go on as well.
            expect((await worker.deliver(old(id))).code).toBe('1003');
            await expectResumed(newRun(old(id), body), id, { ref: seen[id]!.ref });
        });

        test('a resumed run that was queued goes on, and a second one with its token stops', async () => {
            const run = old('resuming');
            await expectResumed(run, 'resuming');
            expect((await worker.deliver(newRun(run, run.body))).code).toBe('1003');
        });

        test('a resumed run that is redelivered does not send the POST after it again', async () => {
            const reply = await deliverTwice(old('resumed'));
            expectOk(reply, answered('resumed'));
            expectOk(await worker.onward(reply), { ...answered('resumed'), reply: OLD });
            expect(worker.sent()).toEqual([]);
        });

        test.each([
            ['polls', 'awaiting'],
            ['is redelivered', 'await-unacknowledged'],
        ])('an await that %s does not send its POST again, and its URL works', async (_, id) => {
            const poll = await expectWaiting(old(id));
            expect(await callBack(seen[id]!.notify!, '{"paid":true}')).toBe(200);
            expectOk(await worker.again(poll), { id, payment: { paid: true } });
            expect(worker.sent()).toEqual([]);
        });

        test('an await in a repeat sends its POST with the same URL and idempotency key', async () => {
            const id = 'await-repeated';
            const { notify, key } = seen[id]!;
            const keys: unknown[] = [];
            worker.mock.answer = ({ headers }) => void keys.push(headers['idempotency-key']);
            const poll = await expectWaiting(old(id), [post('/charges', { id, notify })]);
            expect(await callBack(notify!, '{"paid":true}')).toBe(200);
            expectOk(await worker.again(poll), { id, payment: { paid: true } });
            expect(keys).toEqual([key]);
        });
    });

    test('a refresh token that the provider rotated is the one that is spent next', async () => {
        // The old token's expiry is sealed and cannot be moved, so the API refuses that token whatever the date.
        worker.mock.answer = ({ path, headers }) => {
            if (path === '/token') return { json: { access_token: 'fresh-access-token' } };
            return headers.authorization === 'Bearer fresh-access-token' ? undefined : { status: 401 };
        };
        expectOk(await worker.call('account'), NEW);
        expect(worker.sent().filter((line) => line.startsWith('POST'))).toEqual([
            'POST /token grant_type=refresh_token&refresh_token=rotated-refresh-token',
        ]);
    });
}
