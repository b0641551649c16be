import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { tempFolder } from '../support/cleanup';
import { startServe } from '../support/cli';

test.each(['2.1.1', '3.0'])('serve answers the call that the bridge of Orchesty %s made', async (version) => {
    const trace = JSON.parse(
        readFileSync(join(process.env.SHARED_DIR!, `reference/traces/call-${version}.json`), 'utf8'),
    );
    const a = { implementation: { id: 'Const', arguments: { message: '{"t":"$(t)","mod":1}' } }, parameters: ['t'] };
    const { url } = await startServe({ cwd: tempFolder({ 'connectors/a.json': { effects: { a } } }) });
    const { method, path, httpHeaders, json } = trace.request;
    const response = await request(url + path, {
        method,
        headers: { ...httpHeaders, 'content-length': undefined },
        body: JSON.stringify(json),
    });
    const { body, headers } = trace.reply.json;
    expect([response.statusCode, await response.body.json()]).toEqual([
        200,
        {
            body,
            headers: {
                ...json.headers,
                'result-code': headers['result-code'],
                'result-message': headers['result-message'],
                effect: 'a',
                'effect-outcome': 'ok',
                'effect-status': '200',
            },
        },
    ]);
});
