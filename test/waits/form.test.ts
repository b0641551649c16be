import { problemsOf } from '../support/worker';
import { FOLLOWERS, form, startApproval, submit, visit } from './form-support';
import { KEY, postMultipart, RESUME, skipAhead, startWaits } from './support';

const HOUR = 3_600_000;
const roundIn = (html: string) => /name="_round" value="(\w+)"/.exec(html)![1]!;
const routeOf = ({ code, headers }: { code: string; headers: any }) => [code, headers['force-target-queue']];

test('a mail scanner approves nothing, whatever it does with the link', async () => {
    const worker = await startApproval();
    const { waiting, link } = await worker.ask();
    const before = await worker.operations.show(waiting.sent.headers['correlation-id']);
    expect(await visit(link)).toMatchObject({ status: 200, html: expect.stringContaining('Approve 1200?</h1>') });
    expect(await visit(link, 'HEAD')).toMatchObject({ status: 200, html: '' });
    expect((await visit(`${link}?decision=approve`)).status).toBe(200);
    expect((await visit(`${link}?decision=approve`, 'POST')).status).toBe(400);
    expect((await visit(link, 'PUT', { decision: 'approve' })).status).toBe(405);
    expect(await worker.operations.show(before.id)).toEqual(before);
    expect((await worker.again(waiting)).headers['effect-outcome']).toBe('waiting');
});

test.each([
    ['approve', 'id-book'],
    ['reject', 'id-decline'],
])('the button %s sends the message to its follower alone, with the fields', async (decision, target) => {
    const worker = await startApproval();
    const { waiting, link } = await worker.ask({ total: 1200, decision: 'from an earlier form' });
    const saved = await submit(`${link}?utm_source=mail`, { comment: 'Første\r\nanden', decision });
    expect(saved).toMatchObject({ status: 200, html: expect.stringContaining('has been saved') });
    const done = await worker.again(waiting);
    expect(routeOf(done)).toEqual(['1002', target]);
    expect(done.json).toEqual({ total: 1200, comment: 'Første\nanden', decision });
    expect(routeOf(await worker.deliver(done.sent))).toEqual(['1002', target]);
    expect(worker.chat.requests).toHaveLength(1);
});

test('a resumed run takes the route of the button', async () => {
    const worker = await startApproval({ resume: RESUME });
    const { waiting, link } = await worker.ask();
    expect(waiting.code).toBe('1003');
    expect((await visit(link)).html).toContain('Approve 1200?');
    await submit(link, { decision: 'reject' });
    const done = await worker.call('ask', await worker.nextToken(), {}, FOLLOWERS);
    expect([...routeOf(done), done.json]).toEqual(['1002', 'id-decline', { total: 1200, decision: 'reject' }]);
});

test('a button with no "to" takes the route of ok, and a stanza outranks a button', async () => {
    const outputs = [{ status: [200], match: 'this.comment = "escalate"', to: 'boss' }, { status: [200] }];
    const wait = form({ key: KEY, buttons: { approve: null, reject: { to: 'decline' } } }, { outputs });
    const worker = await startWaits({ effects: { wait } });
    for (const [comment, decision, target] of [
        ['', 'approve', 'id-next'],
        ['escalate', 'reject', 'id-boss'],
    ] as const) {
        const waiting = await worker.call('wait', {}, {}, ['next', 'decline', 'boss']);
        await submit(worker.lastUrl(), { comment, decision });
        expect(routeOf(await worker.again(waiting))).toEqual(['1002', target]);
    }
});

test('of answers that come at once one is saved, and the others are told so', async () => {
    const worker = await startApproval();
    const { waiting, link } = await worker.ask();
    const decisions = ['approve', 'reject', 'approve', 'reject', 'approve'];
    const pages = await Promise.all(decisions.map((decision, n) => submit(link, { decision, comment: `${n}` })));
    expect(pages.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409, 409]);
    const winner = pages.findIndex(({ status }) => status === 200);
    expect((await worker.again(waiting)).json).toMatchObject({ decision: decisions[winner], comment: `${winner}` });
});

test('a link that is used, expired, withdrawn or wrong says so, and shows nothing of the message', async () => {
    const worker = await startApproval();
    const [used, withdrawn, expired] = [await worker.ask(), await worker.ask(), await worker.ask()];
    await submit(used.link, { decision: 'approve' });
    await worker.again(used.waiting);
    await worker.operations.cancel(withdrawn.waiting.sent.headers['correlation-id']);
    skipAhead(49 * HOUR);
    for (const [link, status, words] of [
        [used.link, 409, 'already been used'],
        [withdrawn.link, 409, 'withdrawn'],
        [expired.link, 409, 'has expired'],
        [expired.link.slice(0, -1), 403, 'not valid'],
        [expired.link.replace(/\w+$/, ''), 403, 'not valid'],
        [expired.link.replace('/ask/', '/gone/'), 404, 'not valid'],
        [expired.link.replace('/ask/', '/ask/0'), 409, 'not open'],
    ] as const) {
        for (const page of [await visit(link), await submit(link, { decision: 'reject' })]) {
            expect(page).toMatchObject({ status, html: expect.stringContaining(words) });
            expect(page.html).not.toMatch(/1200|<form/);
        }
    }
    expect(routeOf(await worker.again(expired.waiting))).toEqual(['1002', 'id-on-timeout']);
});

test('no page is cached, framed or a referrer, and none may run a script', async () => {
    const worker = await startApproval();
    const { link } = await worker.ask();
    const pages = [await visit(link), await visit(`${link}0`)];
    for (const decision of ['none', 'approve', 'approve']) pages.push(await submit(link, { decision }));
    expect(pages.map(({ status }) => status)).toEqual([200, 403, 400, 200, 409]);
    for (const { headers } of pages) {
        expect(headers).toMatchObject({
            'content-type': 'text/html; charset=utf-8',
            'cache-control': 'no-store',
            'referrer-policy': 'no-referrer',
            'content-security-policy': expect.stringMatching(/^default-src 'none';.*frame-ancestors 'none'/),
        });
    }
});

test('the message and what was typed stay text in every place', async () => {
    const markup = `"'></title></textarea><b>&amp;`;
    const worker = await startApproval({
        title: '$(this.name)',
        text: '$(this.name)',
        fields: { line: { type: 'number', label: '$(this.name)' }, area: 'text' },
        buttons: { approve: { label: '$(this.name)' } },
    });
    const { link } = await worker.ask({ name: markup });
    const refused = await submit(link, { line: markup, area: markup, [markup]: '', decision: markup });
    const saved = await submit(link, { decision: 'approve' });
    const escaped = '&quot;&#39;&gt;&lt;/title&gt;&lt;/textarea&gt;&lt;b&gt;&amp;amp;';
    expect([refused, saved].map(({ html }) => html.split(escaped).length - 1)).toEqual([10, 1]);
    expect(refused.html + saved.html).not.toContain('<b>');
});

test('every mistake stands beside its field, what was typed is kept, and nothing is stored', async () => {
    const fields = {
        amount: { type: 'number', decimals: 2, label: 'Amount in EUR' },
        costCentre: { type: 'string', required: true },
        checked: { type: 'boolean', required: true },
        count: { type: 'integer', required: true },
        kind: { type: 'select', choices: ['a', 'b'] },
    };
    const worker = await startApproval({ fields });
    const { waiting, link } = await worker.ask();
    const typed = { amount: '1,5', costCentre: ' ', count: '0', kind: 'b', decision: 'approve' };
    const { status, html } = await submit(link, typed);
    expect(status).toBe(400);
    expect([...html.matchAll(/class="error" id="field-(\d)-error">(.*?)</g)].map((found) => found.slice(1))).toEqual([
        ['1', 'Amount in EUR must be a number such as 1234.56, with no grouping or unit.'],
        ['2', 'Cost centre is required.'],
        ['3', 'Checked must be ticked.'],
    ]);
    expect(html).toMatch(/name="amount" aria-invalid="true" aria-describedby="field-1-error" value="1,5"/);
    expect(html).toContain('<option value="b" selected>');
    expect((await worker.operations.show(waiting.sent.headers['correlation-id'])).data).toEqual({});
});

test('each type of field arrives as it does at Receive.Http', async () => {
    const fields = {
        big: 'integer',
        ticked: 'boolean',
        unticked: 'boolean',
        empty: 'string',
        tags: { type: 'select', choices: ['a', 'b', 'c'], multiple: true },
        mails: { type: 'user', multiple: true },
        at: 'datetime',
        talk: 'discussion',
        typed: { type: 'table', columns: ['sku', 'n'] },
        pasted: 'table',
        xml: 'table',
        scan: 'file',
    };
    const worker = await startApproval({ fields });
    const { waiting, link } = await worker.ask({ talk: ['Before'], unticked: true });
    const saved = await postMultipart(link, [
        ['big', '12345678901234567890'],
        ['ticked', 'true'],
        ['empty', ''],
        ['tags', 'a'],
        ['tags', 'c'],
        ['mails', 'a@b.example\n\nc@d.example\n'],
        ['at', '2030-01-31T12:00'],
        ['talk', 'After'],
        ['typed', '<A&1>; 2\nB;3\n'],
        ['pasted', 'x;y\tz'],
        ['xml', '<list><row><col>1</col></row></list>'],
        ['scan', new File(['hi'], 'a.txt', { type: 'text/plain' })],
        ['decision', 'approve'],
    ]);
    expect(saved.status).toBe(200);
    const done = await worker.again(waiting);
    expect(done.body).toContain('"big":12345678901234567890');
    expect(done.json).toMatchObject({
        ticked: true,
        unticked: false,
        empty: null,
        tags: ['a', 'c'],
        mails: ['a@b.example', 'c@d.example'],
        at: '2030-01-31 12:00',
        talk: ['Before', 'After'],
        typed: [
            { sku: '<A&1>', n: '2' },
            { sku: 'B', n: '3' },
        ],
        pasted: [['x;y', 'z']],
        xml: [['1']],
        scan: { filename: 'a.txt', contentType: 'text/plain', base64: 'aGk=' },
    });
});

test('a form with no buttons is sent with one, and adds no decision', async () => {
    const worker = await startWaits({ effects: { wait: form({ key: KEY, buttons: {} }) } });
    const waiting = await worker.call('wait');
    const { html } = await visit(worker.lastUrl());
    expect(html).toContain('<button type="submit">Send</button>');
    expect((await visit(worker.lastUrl(), 'POST')).status).toBe(400);
    await submit(worker.lastUrl(), { _round: roundIn(html), comment: 'Fine' });
    expect((await worker.again(waiting)).json).toEqual({ comment: 'Fine' });
});

test('a page that was opened for an earlier request does not answer a later one at the same link', async () => {
    const worker = await startWaits({ effects: { wait: form({ key: KEY, caseId: '$(this.id)' }) } });
    const first = await worker.call('wait', { id: 1, total: 10 }, {}, FOLLOWERS);
    const link = worker.lastUrl();
    const answer = { _round: roundIn((await visit(link)).html), comment: 'Fine', decision: 'approve' };
    await submit(link, answer);
    await worker.again(first);

    const second = await worker.call('wait', { id: 1, total: 9000 }, {}, FOLLOWERS);
    const { status, html } = await submit(link, answer);
    expect(status).toBe(409);
    expect(html).toMatch(/Approve 9000\?.*newer than the page.*>Fine</s);
    expect((await submit(link, { ...answer, _round: roundIn(html) })).status).toBe(200);
    expect((await worker.again(second)).json).toMatchObject({ total: 9000, decision: 'approve' });
});

test('an operator who completes a form must choose a button', async () => {
    const worker = await startApproval();
    const { waiting } = await worker.ask({ total: 1, decision: 'approve' });
    const caseId = waiting.sent.headers['correlation-id'];
    await expect(worker.operations.complete(caseId)).rejects.toThrow('"decision" of "approve" or "reject"');
    await worker.operations.complete(caseId, { decision: 'reject' });
    expect(routeOf(await worker.again(waiting))).toEqual(['1002', 'id-decline']);
});

test('an answer whose button has left the configuration fails', async () => {
    const before = await startWaits({ effects: { wait: form({ key: KEY }) } });
    const waiting = await before.call('wait', {}, {}, FOLLOWERS);
    await submit(before.lastUrl(), { decision: 'reject' });
    const env = { EFFECTS_STORE: `sqlite:${before.folder}/.data/effects.db` };
    const after = await startWaits({ effects: { wait: form({ key: KEY, buttons: { approve: {} } }) } }, { env });
    expect(await after.again(waiting)).toMatchObject({
        code: '1006',
        headers: { 'effect-reason': expect.stringContaining('but it has "reject"') },
    });
});

test('a message that the page cannot show fails before its link is sent', async () => {
    const worker = await startApproval({ title: '$(= this.total / 0)' });
    expect((await worker.call('ask', { total: 1 }, {}, FOLLOWERS)).code).toBe('1006');
    expect(worker.chat.requests).toEqual([]);
});

test('an answer that is too large, or comes from an address that is not allowed, gets a page', async () => {
    const worker = await startApproval({}, {}, { MAX_CALLBACK_BYTES: '1000' });
    const { link } = await worker.ask();
    const large = await submit(link, { comment: 'x'.repeat(1000), decision: 'approve' });
    expect(large).toMatchObject({ status: 413, html: expect.stringContaining('was not saved') });
    const closed = await startApproval({ allow: ['192.0.2.1'] });
    const page = await visit((await closed.ask()).link);
    expect(page).toMatchObject({ status: 403, html: expect.stringContaining('does not work from here') });
});

test('mistakes in a form are found at load', () => {
    const wait = form({
        key: KEY,
        caseId: '$(this.id)',
        acceptEarly: 'PT1M',
        fields: { decision: 'string', n: { type: 'string', decimals: 1 } },
        buttons: { approve: { to: '$(this.next)' } },
    });
    expect(problemsOf({ effects: { wait } }).map((line) => line.replace(/^effects.json:\d+:\d+ /, ''))).toEqual(
        expect.arrayContaining([
            expect.stringContaining('Unknown key "acceptEarly"'),
            expect.stringContaining('The form sends "decision" itself'),
            expect.stringContaining('"decimals" is only for the type "number"'),
            expect.stringContaining('a person can open other cases'),
            expect.stringContaining('"to" names a follower'),
        ]),
    );
});

test.each([
    { effect: 'approval' },
    { effect: 'ask' },
    { await: 'approval', implementation: { id: 'Http.Post', arguments: { url: 'http://127.0.0.1' } } },
])('the step %j is refused, since its job would go on after "reject" too', (step) => {
    const ask = { await: 'approval', implementation: { id: 'Http.Post', arguments: { url: 'http://127.0.0.1' } } };
    const effects = { approval: form(), ask, job: { steps: [{ id: 'answer', ...step }] } };
    expect(problemsOf({ effects })).toEqual([expect.stringContaining('cannot have "to"')]);
});
