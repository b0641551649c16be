import { problemsOf } from '../support/worker';

const get = { id: 'Http.Get', arguments: { url: 'http://127.0.0.1/' } };
const effect = (e: object) => ({ effects: { e } });
const settings = (fields: object) => ({ applications: { a: { settings: fields } } });
const verify = { type: 'token', header: 'X-Key', secret: 'a-long-secret' };

test.each([
    ['"label" is missing.', settings({ s: { type: 'select', choices: [{ value: 'a' }] } })],
    ['"label" is missing.', settings({ s: { type: 'select', defaultValue: 'b', choices: ['a', { value: 'b' }] } })],
    ['Item 1 of "choices" must be text, not a list.', settings([{ name: 's', type: 'select', choices: [[1]] }])],
    ['"a" must be text, not a list.', settings({ s: { type: 'select', choices: { a: [1] } } })],
    ['"steps" must not be empty.', effect({ steps: [] })],
    ['"id" is missing.', effect({ implementation: {} })],
    ['"id" is missing.', effect({ steps: [{ value: '1' }, { id: 'b', implementation: get }] })],
    ['"forEach" must be text, not a list.', effect({ steps: [{ id: 'a', forEach: [1], concurrency: 2, value: '1' }] })],
    ['"split" must be text, not a list.', effect({ implementation: get, split: ['a'], chunk: 2 })],
    ['"start" must be an object, not "x".', { triggers: { t: { verify, routes: [{ start: 'x' }] } } }],
])('one mistake gives one report: %s (%#)', (message, config) => {
    expect(problemsOf(config).map((problem) => problem.replace(/^\S+ /, ''))).toEqual([message]);
});

test("one effect's mistake hides none in another", () => {
    expect(problemsOf({ effects: { a: { steps: [] }, b: {} } })).toEqual([
        expect.stringContaining('"steps" must not be empty.'),
        expect.stringContaining('An effect needs "implementation"'),
    ]);
});

test('a mistake in a list of settings is reported at its item', () => {
    const config = 'applications:\n  a:\n    settings:\n      - name: q\n      - name: s\n        type: select\n';
    expect(problemsOf({}, { files: { 'a.yaml': config } })).toEqual([
        'a.yaml:5:9 A select needs "choices" or "choicesFrom".',
    ]);
});
