import { setTimeout as sleep } from 'node:timers/promises';
import { itemsOf, listing, page } from './support';

test.each([
    ['its start', {}, {}],
    ['its end', { to: '$(until)' }, { until: '$(= now)' }],
])('a first page that a later delivery collects leaves the watermark at %s as it was asked for', async (_, to, end) => {
    let release!: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const worker = await listing(
        () => released.then(() => page(1)),
        { from: '$(watermark)', ...to },
        { watermark: { initial: '2024-01-01T00:00:00Z', ...end } },
        { env: { ANSWER_WITHIN_MS: '50' } },
    );
    const replies = [await worker.call('e')];
    const askedBy = Date.now();
    await sleep(20);
    release();
    while (replies.at(-1)!.code !== '0') replies.push(await worker.again(replies.at(-1)!));
    expect([replies[0]!.code, itemsOf(replies), worker.api.requests.length]).toEqual(['1001', [1], 1]);

    await worker.follow('e');
    expect(Date.parse(worker.api.requests[1]!.query.from!)).toBeLessThanOrEqual(askedBy);
});
