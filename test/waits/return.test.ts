import { postForm, receive, send, skipAhead, startWaits } from './support';

const start = (args: object = {}) => startWaits({ effects: { wait: receive({ caseId: '$(this.id)', ...args }) } });
const answerOf = ({ status, headers }: Awaited<ReturnType<typeof send>>) => [status, headers['retry-after']];

async function afterOnePass(args: object = {}) {
    const worker = await start(args);
    const first = await worker.call('wait', { id: 7 });
    const callBack = async (text: string) => answerOf(await postForm(worker.urlFor('7'), { text }));
    await callBack('first');
    expect((await worker.again(first)).json.text).toBe('first');
    return { worker, callBack };
}

test('a case waits again after the deadline of a wait that nobody came back for', async () => {
    const worker = await start({ deadline: 'PT1M' });
    const lost = await worker.call('wait', { id: 7 });
    skipAhead(60_000);
    const second = await worker.call('wait', { id: 7 });
    expect((await postForm(worker.urlFor('7'), { text: 'a' })).status).toBe(200);
    expect((await worker.again(second)).json).toEqual({ id: 7, text: 'a' });
    expect((await worker.again(lost)).headers['effect-outcome']).toBe('timeout');
});

test("a callback for a case's next wait is told to retry, and a copy of the last one is not", async () => {
    const { callBack } = await afterOnePass();
    expect([await callBack('first'), await callBack('second')]).toEqual([
        [409, undefined],
        [409, '5'],
    ]);
});

test("under acceptEarly a callback for a case's next wait is kept, and a copy is not", async () => {
    const { worker, callBack } = await afterOnePass({ acceptEarly: 'PT1M' });
    const answers = [];
    for (const text of ['first', 'second', 'second', 'third']) answers.push(await callBack(text));
    expect(answers).toEqual([
        [409, undefined],
        [200, undefined],
        [409, undefined],
        [409, '5'],
    ]);
    expect((await worker.call('wait', { id: 7 })).json).toEqual({ id: 7, text: 'second' });
    expect(await callBack('second')).toEqual([409, undefined]);
});

test('an early callback that has expired is no duplicate when it comes again', async () => {
    const { callBack } = await afterOnePass({ acceptEarly: 'PT1M' });
    await callBack('second');
    skipAhead(60_000);
    expect(await callBack('second')).toEqual([409, '5']);
});

test('a callback after the deadline is told to retry, and is never kept', async () => {
    const worker = await start({ deadline: 'PT5S', acceptEarly: 'PT1M' });
    const first = await worker.call('wait', { id: 7 });
    skipAhead(5000);
    await worker.again(first);
    expect(answerOf(await send(worker.urlFor('7')))).toEqual([409, '5']);
});

test("the key of a case's next wait is told to retry, not that it is wrong", async () => {
    const worker = await start({ key: '$(this.key)' });
    await worker.call('wait', { id: 7, key: 'first-key' });
    expect((await send(worker.urlFor('7', 'wait', 'second-key'))).status).toBe(403);
    await send(worker.urlFor('7', 'wait', 'first-key'));
    expect(answerOf(await send(worker.urlFor('7', 'wait', 'second-key')))).toEqual([409, '5']);
});
