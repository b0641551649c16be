import { freshPostgresUrl, freshSqliteUrl } from '../support/stores';
import { crashTest } from '../waits/crash';

const seed = Number(process.env.CRASH_SEED ?? 1);

test.each([
    ['two replicas on PostgreSQL', 2, freshPostgresUrl],
    ['one worker on SQLite', 1, freshSqliteUrl],
])('1,000 after effects and 1,000 waits survive SIGKILL with %s', async (name, replicas, freshUrl) => {
    const summary = await crashTest({ seed, store: await freshUrl(), replicas, count: 1000, kills: 12 });
    process.stdout.write(`${name}, seed ${seed}: ${JSON.stringify(summary)}\n`);
    expect(summary.interrupted).toBeGreaterThan(0);
    expect(Object.keys(summary.ended).sort()).toEqual(['ok', 'timeout', 'uncertain']);
    expect(summary.ended.ok).toBeGreaterThan(1200);
});
