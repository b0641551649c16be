import { once } from 'node:events';
import { createServer, request, type RequestListener } from 'node:http';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { compileAddressRules } from '../../src/base/addresses';
import { BodyTooLargeError, listenOn, readBody, sendJson } from '../../src/http/inbound';
import { afterTest, eventually } from '../support/cleanup';

async function serve(handler: RequestListener) {
    const listener = await listenOn(createServer(handler), 0, '127.0.0.1');
    afterTest(listener.close);
    return listener;
}

test.each([{ 'content-length': '1000' }, {}])(
    'a body over the limit is refused before it ends: %j',
    async (headers) => {
        const { url } = await serve((incoming, response) =>
            readBody(incoming, 10).then(
                (body) => sendJson(response, 200, body.toString()),
                (error) => sendJson(response, error instanceof BodyTooLargeError ? 413 : 500, null),
            ),
        );
        const sending = request(url, { method: 'POST', headers }).on('error', () => undefined);
        sending.write('x'.repeat(11));
        const [reply] = await once(sending, 'response');
        sending.destroy();
        expect(reply.statusCode).toBe(413);
        expect(await (await fetch(url, { method: 'POST', body: 'æææææ' })).json()).toBe('æææææ');
    },
);

test('a port in use is named', async () => {
    const { port } = await serve(() => undefined);
    await expect(listenOn(createServer(), port, '127.0.0.1')).rejects.toMatchObject({
        code: 'configuration',
        message: `Cannot listen on port ${port} of 127.0.0.1: the port is in use.`,
    });
});

test('closing answers the request in flight, and does not wait for idle connections', async () => {
    let hasArrived = false;
    const { url, port, close } = await serve(async (_, response) => {
        hasArrived = true;
        sendJson(response, 200, await sleep(200, 'late'));
    });
    const unused = connect(port, '127.0.0.1').resume();
    const reply = fetch(url);
    await eventually(() => hasArrived);
    await close();
    expect(await (await reply).json()).toBe('late');
    await eventually(() => unused.destroyed);
});

test.each([
    [
        'loopback',
        ['127.0.0.1', '127.9.9.9', '::1', '::ffff:127.0.0.1'],
        ['10.0.0.1', '::2', 'localhost', '127.1', undefined],
    ],
    ['Private', ['10.1.1.1', '172.31.0.1', '::ffff:192.168.0.1', 'fd00::1'], ['127.0.0.1', '172.32.0.1', '192.0.2.1']],
    ['any', ['192.0.2.1', '2001:db8::1'], ['', undefined]],
    ['192.0.2.7,2001:db8::/32  [::5]', ['::ffff:192.0.2.7', '2001:db8:1::1', '::5'], ['192.0.2.8', '2001:db9::1']],
    [['::ffff:192.0.2.7', '10.0.0.0/8, loopback'], ['192.0.2.7', '::1'], ['192.0.2.8']],
    ['', [], ['127.0.0.1']],
])('the address rules %j', (rules, allowed, refused) => {
    expect([...allowed, ...refused].filter(compileAddressRules(rules))).toEqual(allowed);
});

test.each(['localhost', '10.0.0.0/33', '10.0.0.0/', '10.1', '::/129', 'constructor'])(
    'the rule %s is refused by name',
    (rule) => {
        expect(() => compileAddressRules(`loopback, ${rule}`)).toThrow(`"${rule}" is not an IP address`);
    },
);

test('a range holds exactly the addresses that share its prefix, mapped or not', () => {
    const bits = (address: string) =>
        address
            .split('.')
            .map((part) => Number(part).toString(2).padStart(8, '0'))
            .join('');
    const property = fc.property(fc.ipV4(), fc.ipV4(), fc.nat(32), (base, address, prefix) => {
        const allows = compileAddressRules(`${base}/${prefix}`);
        const isInside = bits(address).startsWith(bits(base).slice(0, prefix));
        expect([allows(base), allows(address), allows(`::ffff:${address}`)]).toEqual([true, isInside, isInside]);
    });
    fc.assert(property, { seed: 1 });
});
