import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { startProvider } from '../auth/support';
import { startApi } from '../support/api';
import { afterTest, eventually, tempFolder } from '../support/cleanup';
import { bridgeTo } from '../support/worker';
import { adminOf, crm, startPlatform, valuesOf } from './support';

const MODULE = `
import { ABasicApplication } from '@orchesty/nodejs-sdk/dist/lib/Authorization/Type/Basic/ABasicApplication';
import Field from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Form/Field';
import Form from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Form/Form';
import FormStack from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Form/FormStack';
import Subscription from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Webhook/WebhookSubscription';
import RequestDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/RequestDto';
import ProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/ProcessDto';
export class Crm extends ABasicApplication {
    getName() { return 'crm'; }
    getPublicName() { return 'CRM'; }
    getDescription() { return ''; }
    getFormStack() {
        const form = new Form('authorization_form', 'Authorization');
        return new FormStack().addForm(form.addField(new Field('text', 'apiKey', 'Key', null, true)).addField(new Field('url', 'site', 'Site')));
    }
    getRequestDto(dto, install, method, path, data) {
        const { apiKey, site } = install.getSettings().authorization_form;
        const url = new URL(site + '/v1/' + path);
        url.searchParams.set('key', apiKey);
        const request = new RequestDto(url.href, method, dto, JSON.stringify(Object.assign(data ?? {}, { tenant: 't' })), { 'Content-Type': 'application/json', 'X-Version': '7' });
        request.setAuth('api', apiKey);
        return request;
    }
    getWebhookSubscriptions() { return [new Subscription('order', 'Webhook', '')]; }
    getWebhookSubscribeRequestDto(install, _, url) { return this.getRequestDto(new ProcessDto(), install, 'POST', 'hooks', { url }); }
    processWebhookSubscribeResponse(response) { return response.getJsonBody().id; }
    getWebhookUnsubscribeRequestDto(install, hook) { return this.getRequestDto(new ProcessDto(), install, 'DELETE', 'hooks/' + hook.getWebhookId()); }
    processWebhookUnsubscribeResponse() { return true; }
}`;

async function withModule(answers: Parameters<typeof startApi>[0], module = MODULE) {
    const [platform, api] = [await startPlatform(), await startApi(answers)];
    const config = crm(undefined, '$(settings.site)/orders?a=b%2Fc', { json: '$(this)' }, 'Http.Post');
    const worker = await platform.start(config, { files: { 'crm.ts': module } });
    return { api, platform, worker, ann: adminOf(worker.url, 'crm', 'ann', 'w1') };
}

test("a module's application gives an effect its settings and credentials, which stay masked", async () => {
    const { api, worker, ann } = await withModule(({ url, headers }) => ({ status: 400, json: { url, headers } }));
    const call = () => worker.call('e', '{"id":9007199254740993}', { user: 'ann', sdk: 'w1' });
    await ann.setUp({ site: api.url });
    expect((await call()).headers['effect-reason']).toContain('not authorised');
    await ann.save({ apiKey: 'planted' });
    const { headers } = await call();
    const authorization = `Basic ${btoa('api:planted')}`;
    expect(api.requests).toMatchObject([
        {
            url: '/orders?a=b%2Fc&key=planted',
            body: '{"id":9007199254740993,"tenant":"t"}',
            headers: { authorization, 'x-version': '7' },
        },
    ]);
    expect(headers['effect-reason']).toContain('x-version');
    expect(JSON.stringify([headers, worker.logs])).not.toMatch(new RegExp(`planted|${btoa('api:planted')}`));
});

test("a hand-written application's webhook gets the URL that works", async () => {
    const { api, ann } = await withModule({ json: { id: 7 } });
    await ann.setUp({ site: api.url, apiKey: 'the-key' });
    for (const action of ['subscribe', 'unsubscribe'])
        await ann.webhook(action, { name: 'order', topology: 't', node: 'n' });
    expect(JSON.parse(api.requests[0]!.body).url).toMatch(/:\d+\/topologies\/t\/nodes\/n\/token\/\w{50}\/run$/);
    expect(api.requests[1]).toMatchObject({ method: 'DELETE', path: '/v1/hooks/7' });
});

describe("a hand-written application's uninstall", () => {
    async function subscribed(module?: string) {
        const own = await withModule({ json: { id: 7 } }, module);
        await own.ann.setUp({ site: own.api.url, apiKey: 'planted' });
        await own.ann.webhook('subscribe', { name: 'order', topology: 't', node: 'n' });
        const uninstall = async () => {
            expect([(await own.ann.uninstall()).status, await own.platform.documents('Webhook')]).toEqual([200, []]);
            return own.api.requests.slice(1).map(({ method, url }) => `${method} ${url}`);
        };
        return { ...own, uninstall };
    }

    test('removes its webhooks', async () => {
        expect(await (await subscribed()).uninstall()).toEqual(['DELETE /v1/hooks/7?key=planted']);
    });

    test('closes them when its code fails, and logs no credential', async () => {
        const failing = MODULE.replace('return true;', "throw new Error('The key planted is bad.');");
        const { uninstall, worker } = await subscribed(failing);
        await uninstall();
        expect(worker.logs.join()).toContain('may still be at the API');
        expect(worker.logs.join()).not.toContain('planted');
    });

    test('closes them with no request once its settings are gone', async () => {
        const { ann, uninstall } = await subscribed();
        await ann.save({ apiKey: '' });
        expect(await uninstall()).toEqual([]);
    });
});

test("in the SDK's own container, configured and hand-written applications and connectors mix", async () => {
    const [platform, provider] = [await startPlatform(), await startProvider()];
    const oauth2 = {
        authorizeUrl: `${provider.url}/consent`,
        tokenUrl: `${provider.url}/token`,
        clientId: 'id',
        clientSecret: 'secret',
    };
    const folder = tempFolder({
        'effects.json': {
            applications: { crm: { oauth2, baseUrl: `${provider.url}/v2` } },
            effects: {
                e: {
                    application: 'legacy',
                    implementation: { id: 'Http.Get', arguments: { url: `${provider.url}/$(settings.shop)` } },
                },
            },
        },
    });
    const child = spawn(process.execPath, [join(__dirname, 'existing-worker.cjs'), folder], {
        env: { ...platform.env, API: provider.url },
    });
    afterTest(() => child.kill('SIGKILL'));
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const [url] = await eventually(() => {
        if (child.exitCode !== null) throw new Error(output);
        return /^http:\S+(?=\n)/m.exec(output);
    }, 50_000);
    const call = (node: string) => bridgeTo(url).call(node, {}, { user: 'ann', sdk: 'w1' });

    const legacy = await adminOf(url, 'legacy', 'ann', 'w1').setUp({
        client_id: 'id',
        client_secret: 'secret',
        shop: 'main',
    });
    expect(atob((await legacy.consent()).searchParams.get('state')!)).toBe('ann:legacy:w1');
    await legacy.authorise('at-legacy');
    await (await adminOf(url, 'crm', 'ann', 'w1').setUp({})).authorise('at-crm');
    expect([(await call('e')).json, (await call('own')).json]).toEqual([
        { account: 'at-legacy' },
        { account: 'at-crm' },
    ]);
    expect(provider.calls()).toMatchObject([
        { url: '/main' },
        { url: '/v2/orders', body: '{"n":1}', headers: { 'content-type': 'application/json' } },
    ]);
    expect((await legacy.http('POST', '/applications/legacy/sync/who', {})).json).toEqual({ agent: new URL(url).host });
    expect(output).not.toMatch(/access-\d|refresh-\d/);
});

test('a long number that the application would round is never sent', async () => {
    const { api, worker, ann } = await withModule({ json: {} }, MODULE.replace("'t' }))", "'t' }), null, 1)"));
    await ann.setUp({ site: api.url, apiKey: 'the-key' });
    const call = (body: string) => worker.call('e', body, { user: 'ann', sdk: 'w1' });
    expect((await call('{"id":9007199254740993}')).headers['effect-reason']).toContain('rounds a long number');
    await call('{"id":"9007199254740993","price":1.50}');
    expect(api.requests.map(({ body }) => JSON.parse(body))).toEqual([
        { id: '9007199254740993', price: 1.5, tenant: 't' },
    ]);
});

test('a key that the application puts after a second question mark is sent', async () => {
    const module = MODULE.replace('RequestDto(url.href,', "RequestDto(path + '?key=' + apiKey,");
    const { api, worker, ann } = await withModule({ json: {} }, module);
    await ann.setUp({ site: api.url, apiKey: 'the-key' });
    await worker.call('e', {}, { user: 'ann', sdk: 'w1' });
    expect(api.requests[0]!.url).toBe('/orders?a=b%2Fc&key=the-key');
});

test('settings from any form of a hand-written application survive the move to a configured one', async () => {
    const { api, platform, ann } = await withModule(
        { json: {} },
        MODULE.replace("new Form('authorization_form'", "new Form('site-form'"),
    );
    await ann.setUp({});
    await ann.save({}, { 'site-form': { site: api.url, apiKey: 'the-key' } });
    const worker = await platform.start(
        crm({ settings: { site: 'url', apiKey: 'password' } }, '$(settings.site)/$(settings.apiKey)'),
    );
    const moved = adminOf(worker.url, 'crm', 'ann', 'w1');
    expect(valuesOf(await moved.detail())).toEqual({ site: api.url, apiKey: true });
    await worker.call('e', {}, { user: 'ann', sdk: 'w1' });
    await moved.save({ site: `${api.url}/v2`, apiKey: 'true' });
    await worker.call('e', {}, { user: 'ann', sdk: 'w1' });
    expect(api.requests.map(({ url }) => url)).toEqual(['/the-key', '/v2/the-key']);
});
