import { expectSound, memoryCrashTest } from '../memory/crash';
import { testOnEachStore } from '../support/crash-runs';

testOnEachStore('once and Collect hold through SIGKILL and bridge restarts', async (where, print) => {
    const plan = { ...where, count: 1200, kills: 10 };
    const summary = await memoryCrashTest(plan);
    print(summary);
    expectSound(summary, plan);
});
