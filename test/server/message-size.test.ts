import fc from 'fast-check';
import { quotedSize } from '../../src/base/quoted-size';
import { get, post } from '../steps/support';
import { startApi } from '../support/api';
import { startEffects } from '../support/worker';
import { postJson, startWaits, webhook, KEY } from '../waits/support';
import { startWorker } from './support';

const MIB = 1024 * 1024;
/** 3 MiB, and 18 on the broker. */
const PAGE = '<'.repeat(3 * MIB);
const REFUSED = { 'result-code': '1006', 'result-message': expect.stringContaining('MAX_MESSAGE_BYTES') };

test('a text is measured as Go writes it', () => {
    const character = fc.oneof(
        fc.constantFrom(...'"\\<>&\n\r\t\0\b\x1f\x7f\u2028\u2029'),
        fc.string({ unit: 'binary' }),
    );
    const property = fc.property(fc.array(character), (parts) => {
        const text = parts.join('');
        const written = JSON.stringify(text.replace(/[<>&\u2028\u2029\b\f]/g, '\0'));
        expect(quotedSize(text)).toBe(Buffer.byteLength(written) - 2);
    });
    fc.assert(property, { seed: 3 });
});

test('a long text is measured the same wherever its characters fall, and again', () => {
    const unit = 'ab"<🙂ø\u2028\n';
    for (const start of ['', 'x', 'xx', 'xxx'])
        for (const times of [2000, 200_000, 200_000])
            expect(quotedSize(start + unit.repeat(times))).toBe(start.length + 24 * times);
});

test('13 MiB of ordinary JSON is too large once it is quoted, and a read routes that as a failure', async () => {
    const body = `[${Array<string>(Math.floor((13 * MIB) / 18))
        .fill('{"a":"b","c":"d"}')
        .join()}]`;
    const api = await startApi({ body, headers: { 'content-type': 'application/json' } });
    const worker = await startEffects({ effects: { e: get(api.url) } });
    const reply = await worker.call('e', {}, {}, ['next', 'on-fail']);
    expect([reply.code, reply.body, reply.headers['force-target-queue']]).toEqual(['1002', '{}', 'id-on-fail']);
    expect(reply.headers['effect-reason']).toContain('MAX_MESSAGE_BYTES');
});

test('such a reply to a write goes to the trash and is not sent again, and such an item fails its page', async () => {
    const api = await startApi({ json: [PAGE] });
    const worker = await startEffects({ effects: { e: post(api.url), list: get(api.url, { split: '$' }) } });
    const first = await worker.call('e');
    expect([first.headers, (await worker.again(first)).headers]).toMatchObject([REFUSED, REFUSED]);
    expect(api.requests).toHaveLength(1);
    expect((await worker.call('list')).headers).toMatchObject(REFUSED);
});

test('such a callback gets 413', async () => {
    const worker = await startWaits({ effects: { wait: webhook({ key: KEY }) } });
    await worker.call('wait');
    expect((await postJson(worker.lastUrl(), [PAGE])).status).toBe(413);
});

test.each<[string, (dto: any) => unknown]>([
    ['body', (dto) => dto.setData(PAGE)],
    ['headers', (dto) => dto.addHeader('page', PAGE)],
    ['body and headers together', (dto) => dto.setData('x'.repeat(14 * MIB)).addHeader('page', 'x'.repeat(2 * MIB))],
])("a hand-written node's %s cannot hang the topology either", async (_, action) => {
    const { headers, body } = await (await startWorker(action as never)).post();
    expect([headers, body.length < 100, headers.page]).toMatchObject([REFUSED, true, undefined]);
});

test("an item is measured with its page's headers", async () => {
    const api = await startApi({ json: ['x'.repeat(900)] });
    const worker = await startEffects(
        { effects: { list: get(api.url, { split: '$' }) } },
        { env: { MAX_MESSAGE_BYTES: '1000' } },
    );
    expect((await worker.call('list', {}, { mine: '<'.repeat(170_000) })).code).toBe('0');
    expect((await worker.call('list', {}, { mine: '<'.repeat(174_100) })).headers).toMatchObject(REFUSED);
});
