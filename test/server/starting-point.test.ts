import { startApi } from '../support/api';
import { startEffects } from '../support/worker';

const start = { topology: 'orders', node: 'start' };
const config = {
    triggers: {
        starting: { verify: { type: 'none' }, routes: [{ start }] },
        answering: { verify: { type: 'none' }, routes: [{ respond: 'Hello' }] },
    },
    effects: {
        resuming: { implementation: { id: 'Receive.Http', arguments: { resume: start } } },
        polling: { implementation: { id: 'Receive.Http' } },
        handing: { implementation: { id: 'Topology.Start', arguments: start } },
    },
};

test.each([
    [false, ['handing, resuming, starting']],
    [true, []],
])('with STARTING_POINT_URL set (%s), a worker warns at start of %j', async (isSet, expected) => {
    const url = isSet && (await startApi()).url;
    const env = { APP_HOST: '127.0.0.1', CALLBACK_HOST: '127.0.0.1', ...(url && { STARTING_POINT_URL: url }) };
    const { logs } = await startEffects(config, { env, local: false, port: 0, callbackPort: 0 });
    const warnings = logs.filter((line) => line.includes('STARTING_POINT_URL is not set'));
    expect(warnings.map((line) => (JSON.parse(line) as { nodes: string }).nodes)).toEqual(expected);
});
