import { crashTest, expectSound } from '../steps/crash';
import { testOnEachStore } from '../support/crash-runs';

const restarts = process.env.CRASH_RESTARTS !== 'off';

testOnEachStore('10,000 messages write once through bridge restarts and SIGKILL', async (where, print) => {
    const plan = { ...where, count: 10_000, kills: 12, restarts };
    const summary = await crashTest(plan);
    print(summary);
    expectSound(summary, plan);
    // Some kill must have come between a claim and its record.
    expect(summary.uncertain).toBeGreaterThan(0);
});
