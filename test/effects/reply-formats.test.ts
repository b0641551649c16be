import { gzipSync } from 'node:zlib';
import { httpEffect } from './support';

describe('a SOAP reply in multipart/related is read', () => {
    const envelope = (content: string) => `<s:Envelope xmlns:s="urn:s"><s:Body>${content}</s:Body></s:Envelope>`;
    const root = (content: string) =>
        `Content-Type: application/xop+xml;\r\n charset=iso-8859-1\r\nContent-ID: <root@x>\r\n\r\n${envelope(content)}`;
    const BYTES = '\xff\x00\r\n--b.1x\r\n';
    const file = `Content-Type: image/png\r\nContent-ID: <file@x>\r\n\r\n${BYTES}`;
    const base64 = Buffer.from(BYTES, 'latin1').toString('base64');
    const include = '<scan><xop:Include xmlns:xop="urn:xop" href="cid:file%40x"/></scan>';

    async function callWith(parts: string[], status = 200, ending = '--b.1--') {
        const headers = { 'content-type': 'Multipart/Related; type="text/xml"; boundary="b.1"; start="<root@x>"' };
        const body = Buffer.from(parts.map((part) => `--b.1\r\n${part}\r\n`).join('') + ending, 'latin1');
        const outputs = [{ status: [200], transformer: 'xml', expression: 'Envelope' }];
        const more = { outputs, phase: 'before' };
        return (await httpEffect('Post', { soap: { body: { get: 1 } } }, more, { status, headers, body })).call();
    }

    test('with each MTOM attachment in its place', async () => {
        const reply = await callWith([file, root(`<name>Åse</name>${include}`)]);
        expect(reply.json).toEqual({ Body: { name: 'Åse', scan: base64 } });
    });

    test('with other attachments beside the Body', async () => {
        const encoded = `Content-ID: <file@x>\r\nContent-Transfer-Encoding: base64\r\n\r\n${base64}`;
        expect((await callWith([root('a'), encoded])).json).toEqual({
            Body: 'a',
            Attachment: { '@id': 'file@x', '#text': base64 },
        });
    });

    test('and its Fault is not repeated', async () => {
        const reply = await callWith([root('<s:Fault><faultstring>No such order</faultstring></s:Fault>')], 500);
        expect(reply).toMatchObject({ code: '1006', headers: { 'effect-status': '422' } });
        expect(reply.headers['effect-reason']).toContain('No such order');
    });

    test('but never in part', async () => {
        expect((await callWith([root(include)])).headers['effect-reason']).toContain('lacks the attachment');
        expect((await callWith([root(include), file], 200, '')).headers['effect-reason']).toContain('last MIME');
    });
});

test('an error that wrongly declares gzip keeps its status and its words', async () => {
    const busy = { status: 503, headers: { 'content-encoding': 'gzip' }, body: 'Back soon' };
    const reply = await (await httpEffect('Get', {}, {}, busy)).call();
    expect(reply.code).toBe('1001');
    expect(JSON.stringify(reply.headers)).toContain('Back soon');
});

test('a range is asked for unpacked', async () => {
    const text = 'abcdefghij';
    const { call } = await httpEffect('Get', { headers: { Range: 'bytes=0-3' } }, {}, ({ headers }) =>
        headers['accept-encoding']?.includes('gzip')
            ? { status: 206, headers: { 'content-encoding': 'gzip' }, body: gzipSync(text).subarray(0, 4) }
            : { status: 206, body: text.slice(0, 4) },
    );
    expect((await call()).body).toContain('abcd');
});

test('HEAD asks for the length of the unpacked file', async () => {
    expect((await (await httpEffect('Head', {})).sent()).headers['accept-encoding']).toBe('identity');
});
