import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { closedUrl, startApi } from '../support/api';
import { eventually } from '../support/cleanup';
import { openTransport, startRawServer } from './support';

const POST = { method: 'POST', body: '{"amount":1}' };
const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok';
const head = (...lines: string[]) => ['HTTP/1.1 200 OK', ...lines, '', ''].join('\r\n');
const packed = (coding: string, body: Buffer) => (socket: Socket) =>
    socket.write(
        Buffer.concat([Buffer.from(head(`content-encoding: ${coding}`, `content-length: ${body.length}`)), body]),
    );

async function drip(socket: Socket) {
    socket.write(head('content-length: 1000'));
    while (!socket.destroyed) await sleep(20, socket.write('x'));
}

async function resetMidway(socket: Socket) {
    await sleep(50, socket.write(`${head()}half`));
    socket.resetAndDestroy();
}

const FAULTS: [string, (socket: Socket) => unknown, string, RegExp][] = [
    ['resets', (socket) => socket.resetAndDestroy(), 'unanswered', /reset/],
    ['closes', (socket) => socket.end(), 'unanswered', /closed/],
    ['hangs', () => undefined, 'unanswered', /timeout of 1 s/],
    ['drips', drip, 'unanswered', /timeout of 1 s/],
    ['speaks another protocol', (socket) => socket.write('220 mail ready\r\n'), 'unanswered', /protocol/],
    ['sends less than it declares', (socket) => socket.end(`${head('content-length: 9')}half`), 'unanswered', /closed/],
    [
        'cuts a closing reply',
        (socket) => socket.end(`${head('connection: close', 'content-length: 9')}half`),
        'unanswered',
        /shorter/,
    ],
    [
        'omits the last chunk',
        (socket) => socket.end(`${head('transfer-encoding: chunked')}4\r\nhalf\r\n`),
        'unanswered',
        /closed/,
    ],
    [
        'omits the last chunk of a closing reply',
        (socket) => socket.end(`${head('connection: close', 'transfer-encoding: chunked')}4\r\nhalf\r\n`),
        'unanswered',
        /protocol/,
    ],
    ['resets a reply of no declared length', resetMidway, 'unanswered', /reset/],
    [
        'declares too much',
        (socket) => socket.write(head('content-length: 99999999999')),
        'unreadable',
        /MAX_REPLY_BYTES/,
    ],
    ['sends too much', (socket) => socket.write(head() + 'x'.repeat(20_001)), 'unreadable', /MAX_REPLY_BYTES/],
    ['sends a gzip bomb', packed('gzip', gzipSync(Buffer.alloc(5e6))), 'unreadable', /MAX_REPLY_BYTES/],
    ['sends a brotli bomb', packed('br', brotliCompressSync(Buffer.alloc(1e5))), 'unreadable', /MAX_REPLY_BYTES/],
    ['calls plain text gzip', packed('gzip', Buffer.from('plain')), 'unreadable', /unpacked as gzip/],
    ['cuts its gzip short', packed('gzip', gzipSync('whole').subarray(0, -6)), 'unreadable', /unpacked as gzip/],
    ['uses a coding nobody asked for', packed('zstd', Buffer.from('?')), 'unreadable', /zstd/],
];

test.each(FAULTS)(
    'an API that %s gets the request once, and the failure says so',
    async (_, misbehave, stage, cause) => {
        const api = await startRawServer((socket, count) => (count === 1 ? misbehave(socket) : socket.write(OK)));
        const send = openTransport({ MAX_REPLY_BYTES: '20000' });

        const error = await send(`${api.url}/pay?key=hidden`, { ...POST, timeoutMs: 1000 }).catch((failure) => failure);

        expect(error).toMatchObject({ name: 'TransportError', stage, timedOut: cause.source.includes('timeout') });
        expect(error.message).toMatch(cause);
        expect(error.message).toContain(api.url);
        expect(error.message).not.toContain('hidden');
        expect(api.requests).toHaveLength(1);
        expect((await send(api.url)).body.toString()).toBe('ok');
    },
);

test('a request to an API that is down is unsent', async () => {
    await expect(openTransport()(await closedUrl(), POST)).rejects.toMatchObject({
        stage: 'unsent',
        timedOut: false,
        message: expect.stringContaining('refused'),
    });
});

test('a deadline that passes during the handshake leaves the request unsent and closes the socket', async () => {
    const silent = await startRawServer(() => undefined);
    const sending = openTransport()(silent.url.replace('http', 'https'), { ...POST, timeoutMs: 300 });
    await expect(sending).rejects.toMatchObject({ stage: 'unsent', timedOut: true });
    await eventually(() => silent.sockets[0]?.destroyed);
});

test('a header that cannot be written is unsent, and its value stays out of the message', async () => {
    const api = await startApi();
    const error = await openTransport()(api.url, { headers: { 'x-key': 'hidden\r\nx: y' } }).catch((e) => e);
    expect(error).toMatchObject({ stage: 'unsent', message: expect.stringContaining('x-key') });
    expect(error.message).not.toContain('hidden');
    expect(api.requests).toEqual([]);
});

test.each(['GET', 'POST'])('a %s that dies on a reused connection is not sent again', async (method) => {
    const api = await startRawServer((socket, count) => (count === 2 ? socket.end() : socket.write(OK)));
    const send = openTransport();
    await send(api.url);
    await expect(send(api.url, { method })).rejects.toMatchObject({ stage: 'unanswered' });
    expect(api.requests).toHaveLength(2);
});

test('a connection that the server has closed is not used', async () => {
    const api = await startRawServer((socket) => socket.end(OK));
    const send = openTransport();
    for (let call = 0; call < 5; call++) {
        expect((await send(api.url, POST)).status).toBe(200);
        await eventually(() => api.sockets[call]!.destroyed);
    }
    expect(api.requests).toHaveLength(5);
});

test('calls share a connection, but a POST does not take one that has been idle for long', async () => {
    const api = await startRawServer((socket) => socket.write(OK));
    const send = openTransport();
    await send(api.url);
    await send(api.url);
    expect(api.sockets).toHaveLength(1);
    await sleep(1100);
    await send(api.url, POST);
    expect(api.sockets).toHaveLength(2);
});

test('calls that fail or time out disturb no other call, and none waits behind another', async () => {
    const api = await startRawServer((socket, count) => {
        const path = api.requests[count - 1]!.split(' ')[1];
        if (path === '/reset') socket.resetAndDestroy();
        else if (path === '/last') socket.end(`${head('connection: close', 'content-length: 2')}ok`);
        else if (path === '/ok') socket.write(OK);
    });
    const send = openTransport();
    const kinds: [string, object, number | string][] = [
        ['/ok', {}, 200],
        ['/reset', {}, 'unanswered'],
        ['/last', {}, 200],
        ['/ok', { headers: { 'x-key': '\n' } }, 'unsent'],
        ['/ok', {}, 200],
        ['/hang', { timeoutMs: 1000 }, 'unanswered'],
    ];
    const lane = async (first: number) => {
        for (const [path, more, expected] of [...kinds.slice(first), ...kinds.slice(0, first)]) {
            const outcome = await send(api.url + path, { method: 'POST', ...more }).catch((error) => error);
            expect(outcome.status ?? outcome.stage).toBe(expected);
        }
    };
    await Promise.all(Array.from({ length: 18 }, (_, index) => lane(index % kinds.length)));
    expect(api.requests).toHaveLength(18 * 5);
});

test('closing lets a call finish, then refuses the next as unsent', async () => {
    const api = await startApi(() => sleep(100, { body: 'late' }));
    const send = openTransport();
    const [reply] = await Promise.all([send(api.url), send.transport.close()]);
    expect(reply.body.toString()).toBe('late');
    await expect(send(api.url)).rejects.toMatchObject({ stage: 'unsent' });
});
