import { randomBytes } from 'node:crypto';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { decodeText, isJsonType, isXmlType, mediaTypeOf } from '../../src/http/decode';
import { retryAfterSeconds } from '../../src/http/retry-after';
import { startApi } from '../support/api';
import { openTransport, startRawServer } from './support';

test('the path goes as written, with default headers that a request can replace', async () => {
    const api = await startApi();
    const send = openTransport();
    await send(`${api.url}/a%2Fb/../c?x=%20`, { method: 'PUT', body: 'æ', headers: { 'content-length': '1' } });
    await send(api.url, { headers: { 'user-agent': 'mine', 'accept-encoding': 'identity' } });
    expect(api.requests).toMatchObject([
        {
            url: '/a%2Fb/../c?x=%20',
            body: 'æ',
            headers: { 'user-agent': 'orchesty-effects', 'accept-encoding': 'gzip, deflate, br' },
        },
        { headers: { 'user-agent': 'mine', 'accept-encoding': 'identity' } },
    ]);
});

test('repeated headers are joined, and cookies are always a list', async () => {
    const api = await startApi({ headers: { Link: ['<a>', '<b>'], 'Set-Cookie': 'a=1' } });
    expect((await openTransport()(api.url)).headers).toMatchObject({ link: '<a>, <b>', 'set-cookie': ['a=1'] });
});

test.each([
    ['gzip', gzipSync],
    ['X-Gzip', gzipSync],
    ['deflate', deflateSync],
    ['deflate', deflateRawSync],
    ['br', brotliCompressSync],
    ['gzip, br', (text: string) => brotliCompressSync(gzipSync(text))],
    ['UTF-8', (text: string) => Buffer.from(text)],
])('Content-Encoding %s is undone, small or large, whatever the status', async (coding, pack) => {
    for (const [status, text] of [
        [200, '[1]'],
        [500, randomBytes(50_000).toString('hex')],
    ] as const) {
        const api = await startApi({ status, headers: { 'content-encoding': coding }, body: pack(text) });
        const reply = await openTransport()(api.url);
        expect(reply.body.toString()).toBe(text);
        expect(reply.headers).not.toHaveProperty('content-encoding');
    }
});

test.each([
    ['a plain download', { body: gzipSync('[1]') }],
    ['a download that declares its own packing', { headers: { 'content-encoding': 'gzip' }, body: gzipSync('[1]') }],
    [
        'a download packed again on the way',
        { headers: { 'content-encoding': 'gzip' }, body: gzipSync(gzipSync('[1]')) },
    ],
    ['an error page', { status: 404, body: '[1]' }],
])('asking for gzip reads %s', async (_, answer) => {
    const api = await startApi(answer);
    expect((await openTransport()(api.url, { decompress: 'gzip' })).body.toString()).toBe('[1]');
});

test.each([
    ['GET', '204 No Content', ''],
    ['GET', '304 Not Modified', 'content-length: 50\r\n'],
    ['HEAD', '200 OK', 'content-length: 99999999999\r\n'],
    ['GET', '103 Early Hints\r\n\r\nHTTP/1.1 200 OK', 'content-length: 0\r\n'],
])('an empty reply keeps its headers: %s %j', async (method, status, length) => {
    const reply = `HTTP/1.1 ${status}\r\ncontent-encoding: gzip\r\nlocation: /x/7\r\n${length}\r\n`;
    const api = await startRawServer((socket) => socket.write(reply));
    const { headers, body } = await openTransport()(api.url, { method });
    expect([headers.location, body.length]).toEqual(['/x/7', 0]);
});

test('a reply of no declared length ends with its connection', async () => {
    const api = await startRawServer((socket) => socket.end('HTTP/1.0 200 OK\r\n\r\nwhole'));
    const send = openTransport();
    for (let call = 0; call < 3; call++) expect((await send(api.url)).body.toString()).toBe('whole');
});

test('a reply of exactly the limit passes', async () => {
    const api = await startApi([
        { body: 'x'.repeat(100) },
        { headers: { 'content-encoding': 'gzip' }, body: gzipSync('x'.repeat(100)) },
    ]);
    const send = openTransport({ MAX_REPLY_BYTES: '100' });
    expect([(await send(api.url)).body.length, (await send(api.url)).body.length]).toEqual([100, 100]);
});

const xmlIn = (encoding: string, text: string) => `<?xml version="1.0" encoding="${encoding}"?><a>${text}</a>`;

test.each([
    [undefined, Buffer.from('æø€'), 'æø€'],
    ['application/json', Buffer.from('\ufeff{"a":1}'), '{"a":1}'],
    ['text/plain; charset=ISO-8859-1', Buffer.from('æøå', 'latin1'), 'æøå'],
    ['text/plain;Charset="windows-1252"', Buffer.from([0x80, 0x93, 0xe6]), '€“æ'],
    ['text/plain; charset=windows-1250', Buffer.from([0xf8, 0x9e]), 'řž'],
    ['text/plain; charset=utf-16', Buffer.from('\ufeffæ', 'utf16le').swap16(), 'æ'],
    ['text/plain; charset=binary', Buffer.from('æ'), 'æ'],
    ['text/xml', Buffer.from(xmlIn('ISO-8859-1', 'Århus'), 'latin1'), xmlIn('ISO-8859-1', 'Århus')],
    [undefined, Buffer.from(xmlIn('Windows-1250', '\xf8'), 'latin1'), xmlIn('Windows-1250', 'ř')],
    ['text/xml; charset=latin1', Buffer.from(xmlIn('Windows-1250', 'ø'), 'latin1'), xmlIn('Windows-1250', 'ø')],
    ['application/xml', Buffer.from(xmlIn('utf-16', 'Århus')), xmlIn('utf-16', 'Århus')],
    ['application/xml', Buffer.from(xmlIn('ISO-8859-1', 'Århus')), xmlIn('ISO-8859-1', 'Århus')],
])('text is read in its declared charset: %s', (type, body, text) => {
    expect(decodeText({ headers: type ? { 'content-type': type } : {}, body })).toBe(text);
});

test('media types ignore case and parameters', () => {
    expect(mediaTypeOf(' Application/JSON ; charset=utf-8')).toBe('application/json');
    const types = [
        'application/problem+json',
        'text/json;a=b',
        'application/x-ndjson',
        'application/soap+xml',
        undefined,
    ];
    expect(types.map((type) => isJsonType(type))).toEqual([true, true, false, false, false]);
    expect(types.map((type) => isXmlType(type))).toEqual([false, false, false, true, false]);
});

test.each([
    ['7', 7],
    ['0', 1],
    ['1.5', 2],
    ['Thu, 01 Jan 1970 00:01:00 GMT', 60],
    ['-5', undefined],
    ['soon 1', undefined],
])('Retry-After %s is %s seconds', (text, seconds) => {
    expect(retryAfterSeconds({ 'retry-after': text }, 0)).toBe(seconds);
});

test.each([
    ['ASCII', Buffer.from('a')],
    ['UTF-8', Buffer.from('Århus 😀')],
    ['broken UTF-8', Buffer.from([0xc3, 0x85, 0xff])],
])('a long body in %s is read as a short one is', (_, piece) => {
    const body = Buffer.alloc(piece.length * 2 ** 20, piece);
    expect(decodeText({ headers: {}, body }) === piece.toString().repeat(2 ** 20)).toBe(true);
});
