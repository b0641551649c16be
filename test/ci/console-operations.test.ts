import { startConsole } from '../../src/console/server';
import { effect, seedWaits, startProject, startServed, TOKEN, topologyOf } from '../console/support';
import { startApi } from '../support/api';
import { afterTest, eventually, tempFolder } from '../support/cleanup';
import { startServe } from '../support/cli';
import { bridgeTo, startEffects } from '../support/worker';
import { send } from '../waits/support';
import { openPage, openSignedIn } from './console-browser';

const fields = { approved: 'boolean', amount: 'number' };
const approval = (more = {}) => effect('Receive.Http', { app: 'shop', key: 'node-key-1234', fields, ...more });

test('a payment whose worker is killed is listed at once with what left, is settled, and goes on unsent', async () => {
    const bank = await startApi(() => new Promise(() => undefined));
    const args = {
        url: `${bank.url}/charges?api_key=$(env:BANK_KEY)`,
        json: { amount: '$(amount)', currency: 'DKK', payee: 'Ærø Bryg' },
    };
    const config = { effects: { pay: effect('Http.Post', args, { parameters: ['amount'], into: 'charge' }) } };
    const cwd = tempFolder({ 'connectors/effects.json': config });
    const env = { EFFECTS_STORE: `sqlite:${cwd}/effects.db`, BANK_KEY: 'bank-key-1234' };
    const doomed = await startServe({ cwd, env });
    const ids = { 'correlation-id': 'order-9', 'process-id': 'one', 'node-id': 'pay' };
    const before = Date.now();
    const lost = bridgeTo(doomed.url).call('pay', { amount: 5 }, ids);
    await eventually(() => bank.requests.length);
    const arrived = Date.now();
    await Promise.all([doomed.kill(), expect(lost).rejects.toThrow()]);

    const { url, worker, responses, get } = await startServed(config, { env });
    const { page, press, follow, sees } = await openSignedIn(`${url}/#/operations?state=uncertain`);
    await follow('order-9');
    await sees(`POST ${bank.url}/charges?api_key=$(env:BANK_KEY)`);
    await sees(/"currency": "DKK",\s+"payee": "Ærø Bryg"/);
    const sentAt = Date.parse((await page.locator('.detail time').getAttribute('datetime'))!);
    expect([sentAt >= before, sentAt <= arrived]).toEqual([true, true]);

    const trashed = await worker.call('pay', { amount: 5 }, ids);
    expect(trashed).toMatchObject({ code: '1006', headers: { 'effect-uncertain': 'true' } });
    await press('It happened…');
    await page.locator('dialog[open]').getByLabel('Note').fill('The bank has it as ch_1');
    await page.getByLabel('Value').fill('{"id":"ch_1"}');
    await press('Settle as happened');
    await sees('it goes on as ok, and nothing is sent', '.notice');

    const retried = await worker.again(trashed);
    expect(retried).toMatchObject({ code: '0', json: { amount: 5, charge: { id: 'ch_1' } } });
    expect([bank.requests.length, retried.headers['effect-uncertain']]).toEqual([1, undefined]);
    await follow('Settled calls');
    await page.getByRole('searchbox').fill('bank has it');
    await sees('pay · happened', '.items');
    expect(worker.logs.find((line) => line.includes('An operator settled'))).toMatch(/"node":"pay","caseId":"order-9"/);
    await get('operations?state=settled');
    expect((await page.content()) + responses.join()).not.toContain('bank-key-1234');
});

test('a call that version 0.1.0 made says beforehand that it cannot be settled as happened', async () => {
    const api = await startApi({ status: 502 });
    const { url, worker } = await startServed({ effects: { pay: effect('Http.Post', { url: api.url }) } });
    await worker.call('pay', {}, { 'correlation-id': 'order-9' });
    await worker.runtime.host.store.database.write('UPDATE effects_ledger SET retry_key = NULL', []);
    const { page, follow, sees } = await openSignedIn(`${url}/#/operations?state=uncertain`);
    await follow('order-9');
    await sees('a retry from the trash would send it again', '.notice');
    expect(await page.getByRole('button', { name: /…$/ }).allTextContents()).toEqual(['It did not happen…']);
});

test('a resume says what is wrong with a mistyped or a wrong start node, and goes on through the right one', async () => {
    const api = await startApi();
    const posting = (path: string) => effect('Http.Post', { url: api.url + path, json: '$(this)' });
    const effects = {
        order: { ...posting('/order'), into: null },
        wait: approval({ resume: { topology: 'main', node: 'back' } }),
        other: approval({ app: 'other' }),
        book: posting('/book'),
    };
    const lines = 'start -> order -> wait -> book\nstart:back -> wait\nstart:side -> other';
    const files = { 'connectors/a.json': { effects }, 'topologies/main.tplg.json': topologyOf(lines) };
    const { consoleUrl, run, until, post, get } = await startProject(files);
    await run('main', '{"id":7}');
    const [{ id }] = (await until('operations', ({ rows }) => rows.length)).rows;
    await post(`waits/${id}/resume`, { topology: 'mian', node: 'back' });

    const { page, press, sees } = await openPage(`${consoleUrl}/#/operations?state=abandoned&id=${id}`);
    await sees(/has not been resumed.*"mian"/);
    await sees('through "back" in "mian"');
    for (const [start, node] of [
        ['start', 'order'],
        ['side', 'other'],
    ]) {
        await press('Resume…');
        await page.getByLabel('Topology', { exact: true }).fill('main');
        await page.getByLabel('Start node').fill(start!);
        await press('Resume the message');
        await sees(`The start node "${start}" of "main" leads to "${node}", and not straight to "wait".`);
        expect((await get(`waits/${id}`)).isResuming).toBe(false);
    }
    await press('Resume…');
    await press('back in main');
    await press('Resume the message');
    await page.getByRole('button', { name: 'Resume…' }).waitFor({ state: 'detached' });
    await post(`waits/${id}/complete`, { data: '{"approved":true}' });
    await sees('finished', '.detail');
    await eventually(() => api.requests.length === 2);
    expect(api.requests.map(({ path, body }) => path + body)).toEqual([
        '/order{"id":7}',
        '/book{"id":7,"approved":true}',
    ]);
    expect((await until('held', (rows) => rows.length === 2)).map(({ node }: any) => node)).toEqual(['order', 'other']);
});

test("a wait's form is checked as its callback is, and outlasts a restart of the console", async () => {
    const worker = await startEffects({ effects: { wait: approval() } }, { env: { CONSOLE_TOKEN: TOKEN } });
    const serve = (port: number) => startConsole({ runtime: () => worker.runtime, port, host: '127.0.0.1' });
    let site = await serve(0);
    afterTest(() => site.close());
    const restart = async () => {
        await site.close();
        site = await serve(site.port);
    };
    const waiting = await worker.call('wait', {}, { 'correlation-id': 'order-9' });
    const { page, press, follow, sees } = await openSignedIn(`${site.url}/#/operations`);
    await follow('order-9');
    await press('Complete…');
    await page.getByLabel('approved').selectOption('false');
    await page.getByLabel('amount').fill('12,50');
    await press('Complete the wait');
    await sees('"amount" must be a number', 'dialog[open]');
    await page.getByLabel('amount').fill('12.5');

    await restart();
    await page.getByLabel('Console token').fill(TOKEN);
    await press('Sign in');
    await press('Complete the wait');
    await sees('completed by an operator');
    await sees('Data that joins the message');
    expect((await worker.again(waiting)).json).toEqual({ approved: false, amount: 12.5 });

    await page.route('**/api/**', (route) => route.abort());
    await restart();
    await press('Sign out');
    await sees('The value of CONSOLE_TOKEN');
});

test('on a phone, a long form keeps its failure and its buttons in sight, and a long name stays inside', async () => {
    const many = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`amount${index}`, 'number']));
    const resume = { topology: 'customer-onboarding-and-credit-approval', node: 'resume-after-the-credit-check' };
    const { url, worker, get } = await startServed({ effects: { wait: approval({ fields: many, resume }) } });
    await seedWaits(worker.runtime, 1, { expectedAt: 1 });
    const [{ id }] = (await get('operations?state=abandoned')).rows;
    const { page, press, sees } = await openSignedIn(`${url}/#/operations?state=abandoned&id=${id}`);
    await page.setViewportSize({ width: 360, height: 640 });
    await press('Complete…');
    await sees('only once it has been resumed', 'dialog[open]');
    await page.getByLabel('amount0').fill('many');
    await page.keyboard.press('Enter');
    const failure = (await page.locator('dialog[open]').getByRole('alert').boundingBox())!;
    expect(failure.y + failure.height).toBeLessThan(640);
    await press('Go back');
    await press('Resume…');
    await sees(resume.topology, 'dialog[open]');
    expect(await page.locator('dialog[open]').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
});

test("a wait that ends under its open detail loses its buttons, and a slow tab shows no other's rows", async () => {
    const { url, worker } = await startServed({ effects: { wait: approval() } });
    await seedWaits(worker.runtime, 1, {}, 'still-open');
    await worker.call('wait', {}, { 'correlation-id': 'order-9' });
    const { page, follow, sees } = await openSignedIn(`${url}/#/operations`);
    await follow('order-9');
    await sees('Complete…');
    await send(`${worker.callbackUrl}/receive/shop/wait?processInstanceId=order-9&key=node-key-1234`);
    await sees('by its callback');
    expect(await page.getByRole('button', { name: 'Complete…' }).count()).toBe(0);

    await page.route('**/api/operations?state=early*', () => undefined);
    await follow('Early callbacks');
    await sees('Loading…', '.listing');
    expect(await page.locator('.items a').count()).toBe(0);
});
