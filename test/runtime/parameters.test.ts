import { startApi } from '../support/api';
import { oneEffect, startEffects } from '../support/worker';

async function echoing(json: unknown, more: object, rest: object = {}) {
    const api = await startApi(({ body }) => ({ headers: { 'content-type': 'application/json' }, body }));
    return { api, ...(await startEffects({ ...oneEffect('Http.Post', { url: api.url, json }, more), ...rest })) };
}

describe('a bad message', () => {
    test.each([
        ['hello', 'not JSON'],
        ['{"cvr":1,', 'not JSON'],
        ['{}', 'The mandatory parameter "cvr" is missing from the message.'],
        ['{"cvr":null}', '"cvr" is missing: it is null'],
        ['{"CVR":1}', 'the message has "CVR"'],
        ['[1]', 'the message is a list, not an object'],
        ['['.repeat(201) + ']'.repeat(201), 'MAX_NESTING'],
    ])(
        'is trashed untouched with its cause, whatever the routes, and the worker carries on (%#)',
        async (body, cause) => {
            const worker = await echoing('$(cvr)', { parameters: [{ name: 'cvr', defaultValue: '' }] });
            const reply = await worker.call('e', body, {}, ['on-fail']);
            expect(reply).toMatchObject({
                code: '1006',
                body,
                headers: { ...reply.sent.headers, 'result-message': expect.stringContaining(cause) },
            });
            expect(worker.api.requests).toEqual([]);
            expect((await worker.call('e', { cvr: 5 })).body).toBe('5');
        },
    );

    test('names every bad parameter at once, and quotes no value', async () => {
        const worker = await echoing('$(a)', {
            parameters: ['a', { name: 'b', type: 'integer' }, { name: 'c', values: ['x', 'y'] }],
        });
        expect((await worker.call('e', { b: 'private', c: 'private' })).headers['result-message']).toBe(
            'The mandatory parameter "a" is missing from the message. The parameter "b" must be a whole number. The parameter "c" must be "x" or "y".',
        );
    });
});

test('null and missing differ: a default fills a missing value, and an optional null is sent', async () => {
    const parameters = [
        { name: 'a', defaultValue: 5 },
        { name: 'b', mandatory: false, defaultValue: '$(effect)' },
        'c?',
    ];
    const worker = await echoing({ a: '$(a)', b: '$(b)', c: '$(c)' }, { parameters });
    expect((await worker.call('e', {})).json).toEqual({ a: 5, b: 'e' });
    expect((await worker.call('e', { a: null, b: null, c: null })).json).toEqual({ a: 5, b: null, c: null });
    expect((await worker.call('e', { a: 0, b: false, c: '' })).json).toEqual({ a: 0, b: false, c: '' });
});

test.each([
    [{ type: 'integer' }, '"9007199254740993"', '9007199254740993', '1.5'],
    [{ type: 'number', minimum: 1, maximum: 20 }, '"10.50"', '10.50', '21'],
    [{ type: 'text', maxLength: 2 }, '12', '"12"', '{}'],
    [{ type: 'text', maxLength: 1 }, '"😀"', '"😀"', '"ab"'],
    [{ type: 'boolean' }, '"False"', 'false', '1'],
    [{ type: 'date' }, '"2028-02-29"', '"2028-02-29"', '"2027-02-29"'],
    [{ type: 'datetime' }, '"2027-01-01T10:00:00+01:00"', '"2027-01-01T10:00:00+01:00"', '"2027-01-01T25:00"'],
    [{ type: 'list', minLength: 1 }, '[1]', '[1]', '[]'],
    [{ type: 'object' }, '{"a":1}', '{"a":1}', '[]'],
    [{ pattern: '^\\d{4}$' }, '"0123"', '"0123"', '"123"'],
    [{ transform: 'encode-datetime-as-unixtime-seconds' }, '"1970-01-01T00:01:00Z"', '60', '"soon"'],
    [{ transform: { transformer: 'dcr', expression: 'this * 100' } }, '19.99', '1999', '{}'],
])('%j takes %s as %s and refuses %s', async (rules, given, sent, refused) => {
    const worker = await echoing(['$(p)'], { parameters: [{ name: 'p', ...rules }] });
    expect((await worker.call('e', `{"p":${given}}`)).body).toBe(`[${sent}]`);
    expect((await worker.call('e', `{"p":${refused}}`)).headers).toMatchObject({
        'result-code': '1006',
        'result-message': expect.stringContaining('"p"'),
    });
});

test('special names come from the platform and the configuration, never from the body', async () => {
    const names = ['CaseId', 'UserId', 'User', 'Role', 'effect', 'error', 'ContinueOnOk', 'rest'];
    const worker = await echoing(Object.fromEntries(names.map((name) => [name, `$(${name})`])), {
        parameters: ['id', { name: 'ContinueOnOk', defaultValue: 'next' }],
    });
    const forged = Object.fromEntries(names.map((name) => [name, 'forged']));
    const headers = { 'correlation-id': 'case-1', user: 'u1', 'effect-role': 'clerk', 'effect-reason': 'It broke.' };
    const reply = await worker.call('e', { id: 1, ...forged }, headers, ['next', 'forged']);
    expect(reply.json).toEqual({
        CaseId: 'case-1',
        UserId: 'u1',
        User: 'u1',
        Role: 'clerk',
        effect: 'e',
        error: 'It broke.',
        ContinueOnOk: 'next',
        rest: forged,
    });
    expect(reply.headers['force-target-queue']).toBe('id-next');
});

test('an effect may declare a parameter of its own called User', async () => {
    const worker = await echoing(['$(User)', '$(UserId)'], { parameters: ['User'] });
    expect((await worker.call('e', { User: 'mine' }, { user: 'u1' })).json).toEqual(['mine', 'u1']);
});

test('with "input": "text" the body need not be JSON', async () => {
    const worker = await echoing({ text: '$(this)' }, { input: 'text' });
    expect((await worker.call('e', '<a/>')).json).toEqual({ text: '<a/>' });
});

describe('activities', () => {
    const activities = {
        lookup: { effect: 'e', parameters: { CVR: '$(customer.ids[1])', note: 'for $(user.name) in $(CaseId)' } },
        quiet: { effect: 'e', into: null },
        renamed: { effect: 'e', into: '__proto__' },
    };
    const start = () =>
        echoing({ cvr: '$(cvr)', note: '$(note)', was: '$(this?)' }, { parameters: ['cvr', 'note?'] }, { activities });

    test('read the case, and store the value in their own field with every other digit kept', async () => {
        const body = '{"customer":{"ids":[1,9007199254740993]},"user":{"name":"n"},"price":1.10,"lookup":"old"}';
        const reply = await (await start()).call('lookup', body, { 'correlation-id': 'c1' });
        expect(reply.body).toBe(body.replace('"old"', '{"cvr":9007199254740993,"note":"for n in c1","was":"old"}'));
        expect(reply.headers.effect).toBe('lookup');
    });

    test('"into" names another field, or keeps the input byte for byte', async () => {
        const worker = await start();
        expect((await worker.call('quiet', '{ "cvr" : 1 }')).body).toBe('{ "cvr" : 1 }');
        expect((await worker.call('renamed', { cvr: 1 })).body).toBe('{"cvr":1,"__proto__":{"cvr":1}}');
    });

    test('fail before sending when the case lacks a value or cannot take one', async () => {
        const worker = await start();
        expect((await worker.call('lookup', {})).headers['result-message']).toContain(
            'no value for $(customer.ids[1])',
        );
        expect((await worker.call('lookup', [])).headers['result-message']).toContain(
            'must be an object to receive "lookup"',
        );
        expect(worker.api.requests).toEqual([]);
    });
});

test("an activity's text with a missing value is refused, unless that value is marked", async () => {
    const { effects } = oneEffect('Const', { message: '$(owner)' }, { parameters: ['owner'] });
    const activity = (owner: string) => ({ effect: 'e', parameters: { owner } });
    const worker = await startEffects({
        effects,
        activities: { strict: activity('user-$(customer.id)'), lax: activity('user-$(customer.id?)') },
    });
    expect((await worker.call('strict', { customer: {} })).headers).toMatchObject({
        'result-code': '1006',
        'effect-reason': expect.stringContaining('needs $(customer.id)'),
    });
    expect([
        (await worker.call('strict', { customer: { id: 7 } })).json.strict,
        (await worker.call('lax')).json.lax,
    ]).toEqual(['user-7', 'user-']);
});
