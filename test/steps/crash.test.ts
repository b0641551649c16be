import { freshSqliteUrl } from '../support/stores';
import { crashTest, expectSound } from './crash';

test('bridge restarts and killed workers neither double a write nor skip one', async () => {
    const restarts = process.env.CRASH_RESTARTS !== 'off';
    const plan = { seed: 1, store: freshSqliteUrl(), replicas: 1, count: 300, kills: 2, restarts };
    expectSound(await crashTest(plan), plan);
});
