// A worker that is killed between claim and record. It prints a line once its three calls have left.
const { createStore } = require('../../dist/store');
const { Ledger } = require('../../dist/runtime/ledger');

const ledger = new Ledger(createStore(process.argv[2], console), console);
const claim = { node: 'pay', caseId: 'case-1', body: '{}', collecting: false, answerBy: Date.now() + 30_000 };
let sent = 0;
for (const key of ['payment', 'idempotent', 'reconfigured']) {
    ledger.once({ ...claim, key, resendable: key === 'idempotent' }, () => {
        if (++sent === 3) console.log('sent');
        return new Promise(() => undefined);
    });
}
