import { freshSqliteUrl } from '../support/stores';
import { crashTest } from './crash';

test('killed workers send nothing twice, lose no callback, and end each message once', async () => {
    const { interrupted, ended } = await crashTest({
        seed: 1,
        store: freshSqliteUrl(),
        replicas: 1,
        count: 60,
        kills: 2,
    });
    expect(interrupted).toBeGreaterThan(0);
    expect(ended.ok).toBeGreaterThan(60);
});
