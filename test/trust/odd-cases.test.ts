import { effect } from '../cli/support';
import { startApi } from '../support/api';
import { startEffects } from '../support/worker';

test.each([307, 308])('a payment that is answered %i to its own address is not sent again', async (status) => {
    const api = await startApi({ status, headers: { location: '/pay' } });
    const { call } = await startEffects({ effects: { pay: effect('Http.Post', { url: `${api.url}/pay`, json: {} }) } });
    expect((await call('pay')).code).toBe('1006');
    expect(api.requests).toHaveLength(1);
});

test('a header called __proto__ cannot smuggle a role', async () => {
    const { call } = await startEffects({ effects: { e: effect('Const', { message: 'role $(Role)' }) } });
    const reply = await call('e', {}, JSON.parse('{"__proto__":{"effect-role":"admin","result-code":"1003"}}'));
    expect([reply.code, reply.body]).toEqual(['0', expect.not.stringContaining('admin')]);
});
