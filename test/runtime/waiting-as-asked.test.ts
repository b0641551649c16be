import { retryAfterSeconds } from '../../src/http/retry-after';
import { type Answer, startApi } from '../support/api';
import { tempFolder } from '../support/cleanup';
import { startServe } from '../support/cli';
import { bridgeTo, oneEffect, problemsOf, startEffects } from '../support/worker';

const inSeconds = (seconds: number) => Math.round(Date.now() / 1000 + seconds);

async function answerTo(answer: Answer, retry: object = {}) {
    const worker = await startEffects(oneEffect('Http.Post', { url: (await startApi(answer)).url }, { retry }));
    const { code, headers } = await worker.call('e');
    // To the nearest minute, since the clock moves.
    return code === '1001' ? Math.round(Number(headers['repeat-interval']) / 60) : code;
}

test.each([
    'Fri, 01 Jan 2027 12:15:00 GMT',
    'Friday, 01-Jan-27 12:15:00 GMT',
    'Fri Jan  1 12:15:00 2027',
    '2027-01-01T13:15:00+01:00',
    '1798805700',
    '1798805700000',
    '900',
])('Retry-After: %s is 15 minutes after noon', (value) => {
    expect(retryAfterSeconds({ 'retry-after': value }, Date.parse('2027-01-01T12:00:00Z'))).toBe(900);
});

test("a date with no zone is in GMT, whatever the worker's zone", async () => {
    const [day, date, month, year, time] = new Date(inSeconds(900) * 1000).toUTCString().replace(',', '').split(' ');
    const api = await startApi({ status: 429, headers: { 'retry-after': `${day} ${month} ${date} ${time} ${year}` } });
    const worker = await startServe({
        cwd: tempFolder({ 'connectors/c.json': oneEffect('Http.Get', { url: api.url }) }),
        env: { TZ: 'Asia/Tokyo' },
    });
    expect(Math.round(Number((await bridgeTo(worker.url).call('e')).headers['repeat-interval']) / 60)).toBe(15);
});

test('no wait is longer than maxInterval', async () => {
    const endless = { status: 429, headers: { 'retry-after': '9'.repeat(23) } };
    expect([await answerTo(endless), await answerTo(endless, { maxInterval: 120 })]).toEqual([60, 2]);
});

test.each<[number, () => Record<string, string>, number | string]>([
    [429, () => ({ 'x-ratelimit-reset': `${inSeconds(900)}` }), 15],
    [429, () => ({ 'ratelimit-reset': '900' }), 15],
    [403, () => ({ 'x-ratelimit-reset': `${inSeconds(900)}`, 'x-ratelimit-remaining': '0' }), 15],
    [403, () => ({ 'retry-after': '60' }), 1],
    [403, () => ({ 'x-ratelimit-reset': `${inSeconds(900)}`, 'x-ratelimit-remaining': '41' }), '1006'],
    [403, () => ({}), '1006'],
])(
    'a %i is repeated when its limit starts again, and only if that is used up (%#)',
    async (status, headers, expected) => {
        expect(await answerTo({ status, headers: headers() })).toBe(expected);
    },
);

test('retry.after reads the wait from the reply, and a mistake in it is found at load', async () => {
    expect(await answerTo({ status: 429, json: { wait: 600 } }, { after: 'this.wait' })).toBe(10);
    expect(await answerTo({ status: 429, body: 'slow down' }, { after: 'json get(this, "wait")' })).toBe('1004');
    expect(problemsOf(oneEffect('Const', { message: 'x' }, { retry: { after: 'thsi.wait' } }))).toEqual([
        expect.stringContaining('"thsi"'),
    ]);
});
