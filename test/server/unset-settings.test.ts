import { startApi } from '../support/api';
import { startEffects } from '../support/worker';

const start = { topology: 'orders', node: 'start' };
const mail = (more: object) => ({
    implementation: { id: 'Mail', arguments: { to: 'ann@example.com', subject: 'Hello', body: 'Hello', ...more } },
});
const call = { implementation: { id: 'Http.Post', arguments: { url: 'http://127.0.0.1/hooks', json: '$(url)' } } };
const config = {
    applications: {
        shop: {
            settings: { key: {} },
            webhooks: { paid: { trigger: 'answering', subscribe: call, unsubscribe: call } },
        },
    },
    triggers: {
        starting: { verify: { type: 'none' }, routes: [{ start }] },
        answering: { verify: { type: 'none' }, routes: [{ respond: 'Hello' }] },
    },
    effects: {
        resuming: { implementation: { id: 'Receive.Http', arguments: { resume: start } } },
        polling: { implementation: { id: 'Receive.Http' } },
        handing: { implementation: { id: 'Topology.Start', arguments: start } },
        asking: { ...mail({ body: '$(callbackUrl)', from: 'bob@example.com' }), await: 'polling' },
        job: {
            steps: [
                { id: 'told', ...mail({}) },
                { id: 'asked', effect: 'asking' },
            ],
        },
    },
};

async function warningsWith(settings: Record<string, string>) {
    const env = { APP_HOST: '127.0.0.1', CALLBACK_HOST: '127.0.0.1', ...settings };
    const { logs } = await startEffects(config, { env, local: false, port: 0, callbackPort: 0 });
    return logs.flatMap((line) => {
        const { nodes, applications } = JSON.parse(line);
        const [, setting] = /(\w+) is not set, so these/.exec(line) ?? [];
        return setting === undefined ? [] : `${setting}: ${nodes ?? applications}`;
    });
}

test('a worker names at start each unset setting, with what needs it', async () => {
    expect(await warningsWith({})).toEqual([
        'STARTING_POINT_URL: handing, resuming, starting',
        'CALLBACK_URL: asking, job',
        'CALLBACK_URL: shop',
        'SMTP_URL: asking, job',
        'MAIL_FROM: job',
    ]);
});

test('with all of them set it names none', async () => {
    const { url, port } = await startApi();
    const mailing = { SMTP_URL: `smtp://127.0.0.1:${port}`, MAIL_FROM: 'worker@example.com' };
    expect(await warningsWith({ STARTING_POINT_URL: url, CALLBACK_URL: url, ...mailing })).toEqual([]);
});
