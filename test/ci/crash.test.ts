import { testOnEachStore } from '../support/crash-runs';
import { crashTest } from '../waits/crash';

testOnEachStore('1,000 after effects and 1,000 waits survive SIGKILL', async (where, print) => {
    const summary = await crashTest({ ...where, count: 1000, kills: 12 });
    print(summary);
    expect(summary.interrupted).toBeGreaterThan(0);
    expect(Object.keys(summary.ended).sort()).toEqual(['ok', 'timeout', 'uncertain']);
    expect(summary.ended.ok).toBeGreaterThan(1200);
});
