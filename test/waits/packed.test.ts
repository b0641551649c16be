import { gzipSync } from 'node:zlib';
import { KEY, send, startWaits, webhook } from './support';

test('a packed webhook is unpacked, within the limit', async () => {
    const config = { effects: { wait: webhook({ key: KEY, parse: true }) } };
    const worker = await startWaits(config, { env: { MAX_CALLBACK_BYTES: '2000' } });
    const first = await worker.call('wait');
    const post = (body: Buffer, coding = 'gzip') =>
        send(worker.lastUrl(), 'POST', body, { 'content-type': 'application/json', 'content-encoding': coding });
    expect((await post(gzipSync(`"${'a'.repeat(3000)}"`))).status).toBe(413);
    expect((await post(Buffer.from('{}'))).status).toBe(400);
    expect((await post(Buffer.from('{}'), 'zstd')).status).toBe(415);
    expect((await post(gzipSync('{"paid":true}'))).status).toBe(200);
    expect((await worker.again(first)).json).toEqual({ payment: { paid: true } });
});
