import { defineProcess } from '../../src';
import { post, startJob } from './support';

const ORDER = {
    id: 7,
    customer: { name: 'Ann', tags: ['a', 'b'], note: 'unread' },
    'x.y': 1,
    key: 'id',
    lines: [1, 2],
};
const READS: [string, unknown][] = [
    ['$(NAME.id)', 7],
    ['$(NAME.customer.tags[1]) $(NAME.customer.tags.length)', 'b 2'],
    ["$(NAME['x.y'])", 1],
    ['$(=NAME.customer.name + string(NAME.id))', 'Ann7'],
    ['$(=NAME[NAME.key])', 7],
    ['$(=(NAME.none ?? NAME.customer).name)', 'Ann'],
    ['$(=map([NAME], o => o.customer.name))', ['Ann']],
    ['$(=[NAME.customer.name, count(keys(NAME.customer))])', ['Ann', 3]],
];

test.each(READS)("a step's effect and a stored undo both find what they read: %s", async (template, value) => {
    const [ofBody, ofParameter] = ['this.order', 'order'].map((name) => ({ v: template.replaceAll('NAME', name) }));
    const job = await startJob(
        (url) => ({
            add: post(`${url}/add`, ofBody),
            e: {
                parameters: ['order'],
                steps: [
                    { id: 'added', effect: 'add', undo: post(`${url}/remove`, ofParameter) },
                    { id: 'charged', ...post(`${url}/charge`, {}) },
                ],
            },
        }),
        { charge: { status: 402 } },
    );
    await job.call('e', { order: ORDER });
    const sent = JSON.stringify({ v: value });
    expect(job.shop.calls()).toEqual([`/add ${sent}`, '/charge {}', `/remove ${sent}`]);
});

test('the items of a loop neither get nor store the fields that nothing reads', async () => {
    const job = await startJob(
        (url) => ({
            add: post(`${url}/add`, '$(this.customer.name)'),
            e: {
                steps: [
                    { id: 'added', forEach: 'this.lines', effect: 'add', undo: post(`${url}/$(=this.id)`, '$(item)') },
                ],
            },
        }),
        { add: [{ json: {} }, 'drop'] },
    );
    await job.call('e', ORDER);
    const { database } = job.runtime.host.store;
    const rows = await Promise.all(['steps', 'ledger'].map((name) => database.read(`SELECT * FROM effects_${name}`)));
    expect([/Ann/, /undos/, /unread/].map((text) => text.test(JSON.stringify(rows)))).toEqual([true, true, false]);
});

test("the processes around a step's effect get the whole message that it reads a part of", async () => {
    const seen: unknown[] = [];
    const note = defineProcess({ name: 'note', on: ['Started'], run: ({ body }) => void seen.push(body) });
    const effects = { own: { map: 'this.id' }, e: { steps: [{ id: 'a', effect: 'own' }] } };
    const pipelines = { p: { processes: ['note'], operations: ['own'] } };
    const job = await startJob(() => ({ effects, pipelines }), {}, { extensions: [note] });
    expect([(await job.call('e', ORDER)).json, seen]).toEqual([7, [ORDER]]);
});

test('a step that gives its message has all of it in an inner job', async () => {
    const fresh = { id: 'fresh', implementation: { id: 'Dedupe', arguments: { key: '$(this.id)' } } };
    const job = await startJob(() => ({ inner: { steps: [fresh] }, e: { steps: [{ id: 'a', effect: 'inner' }] } }));
    expect((await job.call('e', ORDER)).json).toEqual(ORDER);
});
