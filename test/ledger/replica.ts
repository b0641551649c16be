import { EffectError } from '../../src/base/errors';
import { reply, type Reply } from '../../src/effects/reply';
import { type Claim, Ledger, type LedgerOptions } from '../../src/runtime/ledger';

import { afterTest } from '../support/cleanup';
import { openStore } from '../support/stores';

/** `before`: the store never sees the statement. `after`: it takes effect, and the answer is lost. */
export type Fault = (sql: string) => 'before' | 'after' | undefined;

export const UNCERTAIN = { state: 'recorded', reply: { status: 408, failure: { stage: 'unanswered' } } };
export const recorded = (status: number) => ({ state: 'recorded', reply: { status } });

export function claim(changes: Partial<Claim> = {}): Claim {
    const usual = { key: 'k', node: 'pay', caseId: 'case-1', body: '{"order":7}', resendable: false };
    return { ...usual, collecting: false, answerBy: Date.now() + 30_000, ...changes };
}

/** A `send` that counts, and answers 201 at once. */
export const sender = () => jest.fn((): Reply | Promise<Reply> => reply(201));

/** A `send` that runs until the test ends it. */
export function slowSender() {
    let finish!: (reply: Reply) => void;
    let fail!: (error: unknown) => void;
    let start!: () => void;
    const result = new Promise<Reply>((...settle) => ([finish, fail] = settle));
    const started = new Promise<void>((resolve) => (start = resolve));
    return { send: jest.fn(() => (start(), result)), started, finish, fail };
}

/** A ledger on a real store, whose statements fail as `faults.next` says. */
export function startReplica(url: string, options: LedgerOptions = {}) {
    const store = openStore(url);
    const faults: { next?: Fault } = {};
    const { read, write } = store.database;
    const database = { read: read.bind(store.database), write: write.bind(store.database), exists: store.exists };
    for (const method of ['read', 'write', 'change'] as const) {
        const run: any = store.database[method].bind(store.database);
        store.database[method] = async (sql: string, values: unknown) => {
            const fault = faults.next?.(sql);
            const result = fault === 'before' ? undefined : await run(sql, values);
            if (fault) throw new EffectError('store', 'The store is down.');
            return result;
        };
    }
    const ledger = new Ledger(store, store.log, { closeWithinMs: 1, ...options });
    afterTest(() => ledger.close());
    return { ...store, database, rows: store.ledger, ledger, faults };
}
