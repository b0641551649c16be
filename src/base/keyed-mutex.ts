import { settledWithin } from './timers';

/** Lets the callers in this process that want one key go one at a time, so that only the first asks the store. */
export class KeyedMutex {
    private readonly last = new Map<string, Promise<unknown>>();

    /** Undefined, without `work`, when the turn has not come by `deadline`, in epoch milliseconds. */
    public async take<Result>(key: string, deadline: number, work: () => Promise<Result>): Promise<Result | undefined> {
        const before = this.last.get(key);
        let hasCome = before === undefined;
        const run = async (): Promise<Result | undefined> => {
            if (before !== undefined) {
                const come = before.then(() => (hasCome = true));
                await (deadline === Infinity ? come : settledWithin(deadline - Date.now(), come));
            }
            return hasCome ? work() : undefined;
        };
        const result = run();
        const turn = Promise.allSettled([before, result]).then(() => {
            if (this.last.get(key) === turn) this.last.delete(key);
        });
        this.last.set(key, turn);
        return result;
    }
}
