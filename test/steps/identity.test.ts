import { type Answer, startApi } from '../support/api';
import { startEffects } from '../support/worker';
import { around, get, handedOn, itemsFor, post } from './support';

const HAND_WRITTEN = `
    import ABatchNode from '@orchesty/nodejs-sdk/dist/lib/Batch/ABatchNode';
    export class Mine extends ABatchNode {
        getName() { return 'mine'; }
        processAction(dto: any) { return dto.addItem({ n: 1 }, 'ann').addItem({ n: 1 }, 'bob').addItem({ n: 1 }, 'bob').setBatchCursor('more'); }
    }`;

/** The batch `e`, whose API gives `pages` in turn, and the POST `pay`. */
async function paying(pages: unknown[], list: object = {}, more: object = {}, pay: object = {}) {
    const [source, bank] = [await startApi(pages.map((json): Answer => ({ json }))), await startApi()];
    const effects = {
        e: get(source.url, { split: '', ...list }),
        look: get(source.url, { into: null }),
        pay: post(bank.url, '$(this)', pay),
    };
    const worker = await startEffects({ effects, ...more }, { files: { 'mine.ts': HAND_WRITTEN } });
    const deliverAll = async (messages: Parameters<typeof worker.deliver>[0][]) => {
        for (const message of messages) expect((await worker.deliver(message)).code).toBe('0');
    };
    return { ...worker, bank, deliverAll, paid: () => bank.requests.map(({ body }) => JSON.parse(body)) };
}

const numbered = (...numbers: number[]) => numbers.map((n) => ({ n }));

test('300 items of a page that is published again with new process ids make 300 POSTs', async () => {
    const worker = await paying([numbered(...Array(300).keys())]);
    const page = await worker.call('e', {}, {}, ['pay']);
    await worker.deliverAll(itemsFor(page, 'pay').slice(0, 86));
    await worker.deliverAll(itemsFor(await worker.deliver(page.sent), 'pay'));
    expect(worker.paid()).toEqual(numbered(...Array(300).keys()));
});

test('an item is known by its content when its page shifts, and equal items stay different messages', async () => {
    const worker = await paying([numbered(1, 2, 2), numbered(0, 2, 1, 2, 2)]);
    const page = await worker.call('e', {}, {}, ['pay']);
    for (const reply of [page, await worker.deliver(page.sent)]) await worker.deliverAll(itemsFor(reply, 'pay'));
    expect(worker.paid()).toEqual(numbered(1, 2, 2, 0, 2));
});

test('an item keeps its idempotency key when it is published again', async () => {
    const worker = await paying([numbered(1, 1)], {}, {}, { idempotencyHeader: 'Key', phase: 'before' });
    const page = await worker.call('e', {}, {}, ['pay']);
    for (const reply of [page, await worker.deliver(page.sent)]) await worker.deliverAll(itemsFor(reply, 'pay'));
    const [first, second, ...again] = worker.bank.requests.map(({ headers }) => headers.key);
    expect([first === second, again]).toEqual([false, [first, second]]);
});

test.each([
    ['"each"', { each: '{n: item.n, ref: uuid(), at: now}' }, {}],
    ['a stanza', { outputs: [{ transformer: 'dcr', expression: 'map(this, i => {n: i.n, ref: uuid()})' }] }, {}],
    ['a process', {}, around({ mark: { on: ['Ended'], set: { ref: 'uuid()', at: 'now', ms: 'unix millis(now)' } } })],
    ['the input under "into"', { into: 'item' }, around({ mark: { on: ['Started'], set: { ref: 'uuid()' } } })],
])('a uuid() that %s puts into each item does not make it a new one', async (_, list, more) => {
    const worker = await paying([numbered(1, 2), numbered(3, 2, 1)], list, more);
    const page = await worker.call('e', {}, {}, ['pay']);
    for (const reply of [page, await worker.deliver(page.sent)]) await worker.deliverAll(itemsFor(reply, 'pay'));
    expect(worker.paid().map((body) => (body.item ?? body).n)).toEqual([1, 2, 3]);
});

test("an item's id tells nothing of a field that a mask has removed", async () => {
    const worker = await paying(
        [[{ n: 1, cpr: 1 }], [{ n: 1, cpr: 2 }]],
        {},
        around({ mask: { on: ['Ended'], remove: ['cpr'] } }),
    );
    expect((await worker.call('e')).body).toBe((await worker.call('e')).body);
});

test("a hand-written batch's items differ by their headers and their page, although its cursor never changes", async () => {
    const worker = await paying([]);
    const first = await worker.call('mine', {}, {}, ['pay']);
    const second = await worker.again(first);
    for (const page of [first, second, await worker.again(second), await worker.deliver(second.sent)])
        await worker.deliverAll(itemsFor(page, 'pay'));
    expect(worker.paid()).toHaveLength(9);
});

test('the branches of a diamond each write once, however often the fan-out is published', async () => {
    const worker = await paying([{}]);
    const fan = await worker.call('look', {}, {}, ['hold', 'next']);
    for (const reply of [fan, await worker.deliver(fan.sent)]) {
        for (const side of ['left', 'right']) {
            const branch = await worker.deliver({ ...handedOn(reply, side, ['look'], {}), node: 'hold' });
            await worker.deliverAll([handedOn(await worker.deliver(handedOn(branch, 'look', ['pay'])), 'pay')]);
        }
    }
    expect(worker.paid()).toHaveLength(2);
});

describe("another worker's node", () => {
    test('between a batch and its write changes nothing, whatever it does to the body', async () => {
        const worker = await paying([numbered(1, 2)]);
        const page = await worker.call('e', {}, {}, ['theirs']);
        for (const reply of [page, await worker.deliver(page.sent)])
            await worker.deliverAll(
                itemsFor(reply, 'theirs').map(({ headers }) => handedOn({ headers, body: '{}' }, 'pay')),
            );
        expect(worker.paid()).toHaveLength(2);
    });

    test('that splits one of our items into equal ones loses none of them', async () => {
        const worker = await paying([numbered(1)]);
        const [item] = itemsFor(await worker.call('e', {}, {}, ['theirs']), 'theirs');
        await worker.deliverAll([1, 2, 3].map(() => handedOn(item!, 'pay', [], {})));
        expect(worker.paid()).toHaveLength(3);
    });

    test('that joins the branches of our fan-out loses neither', async () => {
        const worker = await paying([{}]);
        const fan = await worker.call('look', {}, {}, ['left', 'right']);
        await worker.deliverAll(
            ['left', 'right'].map((side) => handedOn(handedOn(handedOn(fan, side, [], {}), 'join'), 'pay')),
        );
        expect(worker.paid()).toHaveLength(2);
    });
});

test('the pages of a list that POSTs are each sent once, although its watermark is the time', async () => {
    const api = await startApi(({ query }) => ({ json: query.page === '1' ? [1] : [] }));
    const list = { split: '', paging: { type: 'page' }, watermark: {} };
    const worker = await startEffects({ effects: { e: post(`${api.url}?page=$(page)`, {}, list) } });
    const [first] = await worker.follow('e');
    await worker.again(await worker.deliver(first!.sent));
    expect(api.requests.map(({ query }) => query.page)).toEqual(['1', '2']);
});

test('a progress header that was damaged in the trash sends nothing, and stays as it is', async () => {
    const worker = await paying([]);
    const { headers } = await worker.call('pay', {}, { 'effect-progress': '{"pass":' });
    expect(headers).toMatchObject({
        'result-code': '1006',
        'effect-progress': '{"pass":',
        'effect-reason': expect.stringContaining('"effect-progress" header'),
    });
    expect(worker.paid()).toEqual([]);
});

test('ids stay as they are, since messages in flight and stored claims hold them', async () => {
    const item = { id: 1, city: 'Århus' };
    const worker = await paying([[item, item]], {}, {}, { idempotencyHeader: 'Key' });
    const items = itemsFor(
        await worker.call('e', {}, { 'correlation-id': 'run', 'process-id': 'first' }, ['pay']),
        'pay',
    );
    await worker.deliverAll(items);
    expect(items.map(({ headers }) => headers['effect-item'])).toEqual(['uiSlVIFV8L', 'uiSlVIFV8L.1']);
    expect(worker.bank.requests[0]!.headers.key).toBe('63b505b5-f45b-4b75-8c63-0ea29d80cbea');
});
