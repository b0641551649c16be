import { setTimeout as sleep } from 'node:timers/promises';
import { startApi } from '../support/api';
import { tempFolder } from '../support/cleanup';
import { startServe } from '../support/cli';
import { bridgeTo, oneEffect } from '../support/worker';

test('50 POSTs of 3 MB at once under a heap of 512 MB each arrive once, using no attempt, while small ones go on', async () => {
    const api = await startApi(({ body }) => sleep(body.length > 1000 ? 1000 : 0, { json: {} }));
    const config = oneEffect('Http.Post', { url: api.url, json: '$(this)' }, { retry: { attempts: 2 } });
    const worker = await startServe({
        cwd: tempFolder({ 'connectors/c.json': config }),
        env: { NODE_OPTIONS: '--max-old-space-size=512' },
    });
    const bridge = bridgeTo(worker.url);
    const rows = JSON.stringify(Array.from({ length: 150_000 }, (_, id) => ({ id, a: [] })));
    const large = Array.from({ length: 50 }, (_, n) => bridge.follow('e', `{"n":${n},"rows":${rows}}`));
    const small = await bridge.follow('e', { n: 50 });
    const replies = await Promise.all(large);
    expect(small.map(({ code }) => code)).toEqual(['0']);
    expect(replies.map((each) => each.at(-1)!.code)).toEqual(Array(50).fill('0'));
    expect(replies.some((each) => each.length > 1)).toBe(true);
    for (const each of replies) expect(each.at(-1)!.headers['repeat-hops']).toBeUndefined();
    expect(api.requests.map(({ body }) => Number(/\d+/.exec(body)![0])).sort((a, b) => a - b)).toEqual([
        ...Array(51).keys(),
    ]);
}, 180_000);
