import { problemsOf } from '../support/worker';
import { get, post } from './support';

const url = 'http://127.0.0.1:9';
const others = {
    read: get(`${url}/$(id)`, { parameters: ['id'] }),
    write: post(url, {}),
    branch: { switch: [{ to: 'a' }] },
    list: get(`${url}/?since=$(watermark)`, { split: '', watermark: {} }),
};
const read = { id: 'a', effect: 'read' };

test('a mistake in a step is reported at its line and column', () => {
    const text = `effects:
  e:
    steps:
      - { id: total, value: "1" }
      - id: inner
        steps:
          - { id: twice, value: totl * 2 }
          - { id: sent, effect: crm.fnd }
  crm.find: { map: "1" }
`;
    expect(problemsOf({}, { files: { 'jobs.yaml': text } })).toEqual([
        expect.stringMatching(/^jobs\.yaml:7:33 .*"totl".*Did you mean "total"/),
        expect.stringMatching(/^jobs\.yaml:8:33 .*"crm.fnd".*Did you mean "crm.find"/),
    ]);
});

test.each([
    [{ e: { steps: [{ id: 'a', effect: 'e' }] } }, 'e -> e'],
    [
        { e: { steps: [{ id: 'a', effect: 'f' }] }, f: { steps: [{ id: 'a', value: '1', undo: { effect: 'e' } }] } },
        'e -> f -> e',
    ],
    [
        { e: post(url, {}, { reconcile: { effect: 'f', found: 'true' } }), f: { steps: [{ id: 'a', effect: 'e' }] } },
        'e -> f -> e',
    ],
])('an effect that would run itself is refused: %j', (effects, cycle) => {
    expect(problemsOf({ effects })).toEqual([expect.stringContaining(`"e" would run itself: ${cycle}.`)]);
});

test.each<[object, string]>([
    [{}, 'needs "implementation", "steps", "map" or "switch"'],
    [{ map: '1', steps: [read] }, 'cannot have both "steps" and "map"'],
    [{ map: '1', value: '1' }, '"value" needs "steps"'],
    [{ steps: [read], idempotent: true }, '"idempotent" is for an effect with "implementation"'],
    [{ steps: [{ id: 'a' }] }, 'It needs "effect", "implementation", "value" or "steps"'],
    [{ steps: [read, read] }, '"a" already names something else'],
    [{ steps: [{ ...read, id: 'item' }] }, '"item" already names something else'],
    [{ steps: [{ ...read, id: 'a b' }] }, 'cannot name a step'],
    [{ steps: [{ ...read, value: '1' }] }, 'cannot have both "effect" and "value"'],
    [
        {
            steps: [
                { ...read, when: 'b = 1' },
                { ...read, id: 'b' },
            ],
        },
        '"b"',
    ],
    [{ steps: [{ ...read, parameters: { id: '$(item)' } }] }, '"item"'],
    [{ steps: [{ ...read, parameters: { di: 1 } }] }, '"di"'],
    [{ steps: [{ ...read, concurrency: 2 }] }, '"concurrency" needs "forEach"'],
    [{ steps: [{ ...read, forEach: 'this', concurrency: 101 }] }, '100'],
    [
        {
            steps: [
                { id: 'b', forEach: 'this', concurrency: 50, steps: [{ ...read, forEach: 'item', concurrency: 50 }] },
            ],
        },
        '2500 calls at a time',
    ],
    [{ steps: [{ ...read, retry: { attempts: 1 } }] }, '"retry" belongs to an effect'],
    [{ steps: [{ id: 'a', effect: 'write', until: 'a = 1' }] }, '"until" repeats a read'],
    [{ steps: [{ ...read, until: 'a = 1', deadline: 'PT11M' }] }, 'Warning: This step may poll for over 10 minutes'],
    [{ steps: [{ id: 'a', effect: 'branch' }] }, 'is a switch, and a step has no followers'],
    [{ steps: [{ id: 'a', ...get(url, { outputs: [{ to: 'x' }] }) }] }, 'it cannot have "to"'],
    [{ steps: [{ id: 'a', effect: 'write', undo: { effect: 'list' } }] }, 'An undo cannot wait or split'],
    [
        {
            steps: [
                { id: 'a', effect: 'list' },
                { id: 'b', effect: 'list' },
            ],
        },
        'on the same watermark',
    ],
    [{ switch: [{ to: 'a' }, { to: 'b' }] }, 'those after it can never hold'],
    [get(url, { reconcile: { effect: 'read', found: 'true' } }), '"reconcile" is for a write'],
    [post(url, {}, { reconcile: { effect: 'write', found: 'true' } }), '"reconcile" needs a read'],
    [get(url, { kind: 'custom', split: '' }), 'cannot be a custom node'],
])('%j is told: %s', (e, message) => {
    expect(problemsOf({ effects: { ...others, e } })).toEqual([expect.stringContaining(message)]);
});

describe.each([
    ['a response rule', get(url, { outputs: [{ status: [404], to: 'x' }, { status: [200] }] })],
    ['a switch', others.branch],
])('an effect that chooses a follower by %s', (_, chooser) => {
    const withEffect = (e: object) => ({ effects: { chooser, e } });
    const withApplication = (crm: object) => ({ effects: { chooser }, applications: { crm } });

    test.each([
        ['a step', withEffect({ steps: [{ id: 'a', effect: 'chooser' }] })],
        ['an undo', withEffect({ steps: [{ id: 'a', ...post(url, {}), undo: { effect: 'chooser' } }] })],
        ['the read of "reconcile"', withEffect(post(url, {}, { reconcile: { effect: 'chooser', found: 'true' } }))],
        ['a login', { authentication: { login: { type: 'HttpTokenAuthenticator', tokenEffect: chooser } } }],
        ['a look-up', withApplication({ lookUp: { effect: 'chooser', keep: { id: 'id' } } })],
        ['a revocation', withApplication({ revoke: 'chooser' })],
    ])('cannot be %s', (_, config) => {
        expect(problemsOf(config)).toEqual([expect.stringMatching(/^effects\.json:\d+:\d+ .* has no followers/)]);
    });
});

test('a warning about a step in place is given once', () => {
    const wait = { id: 'w', implementation: { id: 'Receive.Webhook', arguments: { app: 'shop', field: 'paid' } } };
    expect(problemsOf({ effects: { e: { steps: [wait] } } })).toEqual([expect.stringContaining('With no "key"')]);
});
