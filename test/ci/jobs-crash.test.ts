import { expectSound, jobsCrashTest } from '../jobs/crash';
import { testOnEachStore } from '../support/crash-runs';

testOnEachStore('steps, loops, undos, once and Collect hold through SIGKILL', async (where, print) => {
    const plan = { ...where, count: 400, kills: 16 };
    const summary = await jobsCrashTest(plan);
    print(summary);
    expectSound(summary, plan);
    // Some kill must have come between two steps, and some during a write.
    expect(Math.min(summary.recovered, summary.uncertain)).toBeGreaterThan(0);
});
