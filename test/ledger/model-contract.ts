import fc from 'fast-check';
import { EffectError } from '../../src/base/errors';
import { reply } from '../../src/effects/reply';
import { claim, slowSender, startReplica } from './replica';

/** What the ledger should know of one key. */
interface Model {
    resendable: boolean;
    /** The replica whose call is running, or `dead` when that one stopped. */
    holder?: number | 'dead';
    call?: ReturnType<typeof slowSender>;
    status?: number;
    collecting: boolean;
}

const steps = fc.array(
    fc.record({
        action: fc.constantFrom('deliver', 'deliver', 'deliver', 'finish', 'refuse', 'restart', 'down', 'lost answer'),
        key: fc.nat(2),
        replica: fc.nat(1),
    }),
    { minLength: 10, maxLength: 40 },
);

export function modelContract(freshUrl: () => string | Promise<string>) {
    test('any history of deliveries, restarts and outages gives the answers and sends of the model', async () => {
        const url = await freshUrl();
        let run = 0;
        const property = fc.asyncProperty(steps, async (history) => {
            run++;
            const replicas = [startReplica(url), startReplica(url)];
            const models: Model[] = [false, false, true].map((resendable) => ({ resendable, collecting: false }));
            const stop = (replica: number) => replicas[replica]!.ledger.close().then(replicas[replica]!.close);
            let nextStatus = 200;

            for (const { action, key, replica } of history) {
                const model = models[key]!;
                const call = slowSender();
                const { resendable, holder } = model;
                const deliver = (at: number, answerBy = 0) =>
                    replicas[at]!.ledger.once(
                        claim({ key: `${run}-${key}`, resendable, collecting: model.collecting, answerBy }),
                        call.send,
                    );
                const isFree =
                    model.status === undefined && (holder === undefined || (holder === 'dead' && resendable));
                let expectedSends = 0;

                if (action === 'restart') {
                    await stop(replica);
                    replicas[replica] = startReplica(url);
                    for (const each of models) if (each.holder === replica) each.holder = 'dead';
                } else if (action === 'finish' || action === 'refuse') {
                    if (typeof holder !== 'number') continue;
                    const joined = deliver(holder, Date.now() + 30_000).catch((error) => error.code);
                    if (action === 'finish') model.call!.finish(reply((model.status = ++nextStatus)));
                    else model.call!.fail(new EffectError('input', 'Nothing left.'));
                    expect([await joined]).toMatchObject([
                        action === 'finish' ? { reply: { status: model.status } } : 'input',
                    ]);
                    model.holder = undefined;
                } else if (action === 'down') {
                    replicas[replica]!.faults.next = () => 'before';
                    expect((await deliver(replica)).state).toBe(holder === replica ? 'running' : 'unavailable');
                    replicas[replica]!.faults.next = undefined;
                } else {
                    if (action === 'lost answer' && isFree) {
                        replicas[replica]!.faults.next = (sql) =>
                            /^(INSERT INTO|UPDATE) effects_ledger/.test(sql) ? 'after' : undefined;
                        expect((await deliver(replica, Date.now() + 30_000)).state).toBe('unavailable');
                        replicas[replica]!.faults.next = undefined;
                    }
                    if (holder === 'dead' && !resendable) Object.assign(model, { status: 408, holder: undefined });
                    if (model.status !== undefined) {
                        expect(await deliver(replica, Date.now() + 30_000)).toMatchObject({
                            reply: { status: model.status },
                        });
                    } else {
                        expect(await deliver(replica)).toEqual({ state: 'running' });
                        model.collecting = true;
                    }
                    if (isFree) {
                        await call.started;
                        Object.assign(model, { holder: replica, call });
                        expectedSends = 1;
                    }
                }
                expect(call.send).toHaveBeenCalledTimes(expectedSends);
            }
            await Promise.all([stop(0), stop(1)]);
        });
        await fc.assert(property, { seed: 4, numRuns: 40, endOnFailure: true });
    });
}
