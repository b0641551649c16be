import { startLocalServices } from '../../src/topology/runner/services';
import { afterTest } from '../support/cleanup';
import { startScripted } from './support';

const post = (url: string, content: unknown, headers = {}) =>
    fetch(url, { method: 'POST', headers, body: JSON.stringify(content) });

test('a run starts by name, as the user in the path', async () => {
    const { services, runner, calls } = await startScripted('start, start:resume -> a');
    const response = await post(`${services.url}/topologies/main/nodes/resume/user/a%40b/run-by-name`, {
        user: 'other',
    });
    const { correlation_id: id } = (await response.json()) as any;
    await runner.settled();
    expect(calls).toMatchObject([{ body: '{"user":"other"}', headers: { user: 'a@b', 'correlation-id': id } }]);
});

test('a start before the runner exists is told to come back', async () => {
    const services = await startLocalServices();
    afterTest(() => services.close());
    expect((await post(`${services.url}/topologies/main/nodes/start/run-by-name`, {})).status).toBe(503);
});

test('a web page cannot start a run', async () => {
    const { services } = await startScripted('start -> a');
    const response = await post(
        `${services.url}/topologies/main/nodes/start/run-by-name`,
        {},
        { origin: 'http://page.example' },
    );
    expect(response.status).toBe(403);
});

test('installs are saved, filtered, updated and deleted as the SDK asks', async () => {
    const url = `${(await startScripted('start -> a')).services.url}/document/ApplicationInstall`;
    const find = async (filter: unknown, more = '') =>
        (await (await fetch(`${url}?filter=${JSON.stringify(filter)}${more}`)).json()) as any[];
    const users = async (filter: unknown, more = '') => (await find(filter, more)).map(({ user }) => user).join();
    await post(url, [
        {
            _id: '',
            key: 'crm',
            user: 'ann',
            enabled: true,
            deleted: false,
            expires: '2030-01-01',
            nonEncryptedSettings: { shop: 's1' },
        },
        { key: 'crm', user: 'bob', enabled: false, deleted: false },
        { key: 'erp', user: 'cy', enabled: true, deleted: false },
    ]);
    expect(await users({ names: ['crm'] })).toBe('ann');
    expect(await users({ names: ['crm'], enabled: null })).toBe('ann,bob');
    expect(await users({ names: { nin: ['crm'] } })).toBe('cy');
    expect(await users({ expires: '2031-01-01' })).toBe('ann');
    expect(await users({ nonEncrypted: { shop: { in: ['s1'] } } })).toBe('ann');
    expect(await users(undefined, '&sorter={"created":"desc"}&paging={"limit":2}')).toBe('cy,bob');
    const [{ _id }] = await find({ users: ['bob'], enabled: null });
    await post(url, [{ _id, enabled: true }]);
    expect(await users({ names: ['crm'] })).toBe('ann,bob');
    await fetch(`${url}?filter=${JSON.stringify({ ids: [_id] })}`, { method: 'DELETE' });
    expect(await users({ names: ['crm'] })).toBe('ann');
    expect((await fetch(url.replace('ApplicationInstall', 'UserTask'))).status).toBe(400);
});
