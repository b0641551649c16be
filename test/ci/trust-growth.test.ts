import { capped, LARGE_HEAP, listOf, MB, ORCHESTY_STORES, SMALL_HEAP, text, typed } from './trust-capped';

test('a small input copied into each of many items is refused, and does not end the worker', async () => {
    const { call, survived } = await capped(LARGE_HEAP, typed(listOf('1', 20_000)));
    const reply = await survived(call('splitInto', text(100_000)));
    expect(reply.headers).toMatchObject({ 'result-code': '1006', 'effect-reason': expect.stringContaining('MAX_') });
});

test('7 million tiny items do not end the worker', async () => {
    const { call, survived } = await capped(LARGE_HEAP, typed(listOf('1', 7 * MB)));
    const reply = await survived(call('split'));
    expect(reply.headers).toMatchObject({ 'result-code': '1006', 'effect-reason': expect.stringContaining('MAX_') });
});

test('a huge cursor does not take the message over what Orchesty stores', async () => {
    const { call, survived } = await capped(LARGE_HEAP, { json: { items: [1], next: 'c'.repeat(9 * MB) } });
    const { headers, sent } = await survived(call('pages', text(9 * MB)));
    expect(sent.body.length + JSON.stringify(headers).length).toBeLessThan(ORCHESTY_STORES);
});

test('a long name that a form repeats for each item is refused before anything is sent', async () => {
    const { call, survived, api } = await capped(LARGE_HEAP);
    const { headers } = await survived(call('postForm', `{"${'k'.repeat(100_000)}":${listOf('1', 20_000)}}`));
    expect([headers['effect-reason'], headers['effect-uncertain'], api.requests.length]).toEqual([
        expect.stringContaining('MAX_'),
        undefined,
        0,
    ]);
});

test('XML nested 2 million deep is refused in little memory', async () => {
    const { call, survived } = await capped(SMALL_HEAP, { body: '<a>'.repeat(2 * MB) + '</a>'.repeat(2 * MB) });
    expect((await survived(call('xml'))).headers['effect-reason']).toContain('MAX_NESTING');
});

test.each([
    ['one number', () => `[${'7'.repeat(14 * MB)}]`],
    ['short exact numbers', () => listOf('1.0', 3.4 * MB)],
])('14 MB of %s go out and come back with every digit', async (_, make) => {
    const { call, survived } = await capped(LARGE_HEAP, ({ bytes }) => typed(bytes));
    const { code, headers, body, sent } = await survived(call('post', make()));
    expect([code, headers['effect-reason'], body === sent.body]).toEqual(['0', undefined, true]);
});
