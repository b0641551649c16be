import { crashTest, expectSound } from '../steps/crash';
import { freshPostgresUrl, freshSqliteUrl } from '../support/stores';

const seed = Number(process.env.CRASH_SEED ?? 1);
const restarts = process.env.CRASH_RESTARTS !== 'off';

test.each([
    ['two replicas on PostgreSQL', 2, freshPostgresUrl],
    ['one worker on SQLite', 1, freshSqliteUrl],
])('10,000 messages write once through bridge restarts and SIGKILL with %s', async (name, replicas, freshUrl) => {
    const plan = { seed, store: await freshUrl(), replicas, count: 10_000, kills: 12, restarts };
    const summary = await crashTest(plan);
    process.stdout.write(`${name}, seed ${seed}: ${JSON.stringify(summary)}\n`);
    expectSound(summary, plan);
    // Some kill must have come between a claim and its record.
    expect(summary.uncertain).toBeGreaterThan(0);
});
