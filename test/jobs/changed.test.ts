import { BUSY } from '../steps/support';
import { freshSqliteUrl } from '../support/stores';
import { startEffects } from '../support/worker';
import { post, type Routes, startShop } from './support';

/** Each word is a step that writes to its own path. With "+" it has an undo, and `b=a` is `a` under the id `b`. */
async function change(before: string, after: string, routes: Routes = {}) {
    const shop = await startShop({ z: [BUSY, { json: {} }], ...routes });
    const env = { EFFECTS_STORE: freshSqliteUrl() };
    const start = (words: string) => {
        const steps = words.split(' ').map((word) => {
            const [id, path = id] = word.replace('+', '').split('=');
            const undo = word.includes('+') ? post(`${shop.url}/un${path}`, {}) : undefined;
            return { id, ...post(`${shop.url}/${path}`, {}), undo };
        });
        return startEffects({ effects: { e: { steps } } }, { env });
    };
    const [first, second] = [await start(before), await start(after)];
    const reply = await second.again(await first.call('e'));
    return { first, second, reply, sent: () => shop.requests.map(({ path }) => path.slice(1)).join(' ') };
}

test.each([
    ['added', 'a b z', 'a c b z d', 'a b z c z d'],
    ['removed', 'a b z', 'b z', 'a b z z'],
    ['reordered', 'a b z', 'z b a', 'a b z z'],
    ['given another request', 'a z', 'a=c z', 'a z z'],
])('a job goes on, and sends no write again, when a step is %s', async (_, before, after, calls) => {
    const { reply, sent } = await change(before, after);
    expect([reply.code, sent()]).toEqual(['0', calls]);
});

describe.each<[string, string, string, Routes, string]>([
    ['a finished write is renamed', 'a z', 'b=a z', {}, 'a z a z'],
    ['a write with an undo is removed', 'a+ z', 'z', {}, 'a z z'],
    ['an uncertain write is renamed', 'a z', 'b=a z', { a: ['drop', { json: {} }], z: { json: {} } }, 'a a z'],
])('a job is held when %s', (_, before, after, routes, calls) => {
    test('until the step is back', async () => {
        const { first, second, reply } = await change(before, after, routes);
        expect(reply.headers['effect-reason']).toContain('The step "a" has run, and is no longer in the configuration');
        const again = await second.again(reply);
        expect([again.code, (await first.again(again)).code]).toEqual(['1006', '0']);
    });

    test('or an operator lets it go on', async () => {
        const { second, reply, sent } = await change(before, after, routes);
        expect(sent()).toBe(routes.a ? 'a' : 'a z');
        reply.headers['effect-outcome'] = 'ok';
        expect([(await second.again(reply)).code, sent()]).toEqual(['0', calls]);
    });
});

test('a failure undoes the steps in their new order', async () => {
    const { reply, sent } = await change('a+ b+ z', 'b+ a+ c+ z', { z: [BUSY, { status: 402 }] });
    expect([reply.code, sent()]).toEqual(['1006', 'a b z c z unc una unb']);
});

test('nothing is undone when a new step fails before a write that has run', async () => {
    const { reply, sent } = await change('a+ b+ z', 'a+ c b+ z', { c: { status: 402 } });
    expect([reply.headers['effect-reason'], sent()]).toEqual([expect.stringContaining('nothing is undone'), 'a b z c']);
});

describe('a step is renamed before the redelivery of a message whose answer was lost', () => {
    type Steps = (write: object, other: object) => object[];

    async function redeliver(stepsOf: Steps, routes: Routes = {}, answered = 0) {
        const shop = await startShop(routes);
        const env = { EFFECTS_STORE: freshSqliteUrl() };
        const start = (id: string) => {
            const steps = stepsOf({ id, ...post(`${shop.url}/a`, {}) }, { id: 'z', ...post(`${shop.url}/z`, {}) });
            return startEffects(
                { effects: { inner: { steps: [{ id: 'w', ...post(`${shop.url}/a`, {}) }] }, e: { steps } } },
                { env },
            );
        };
        const [first, second] = [await start('a'), await start('b')];
        let lost = await first.call('e');
        for (let turn = 0; turn < answered; turn++) lost = await first.again(lost);
        const before = shop.requests.length;
        const reply = await second.deliver(lost.sent);
        return {
            first,
            second,
            reply,
            sent: () =>
                shop.requests
                    .slice(before)
                    .map(({ path }) => path.slice(1))
                    .join(' '),
        };
    }
    const items = JSON.stringify([...Array(20).keys()]);

    test.each<[string, Steps, Routes?, number?]>([
        ['the only write', (write) => [write]],
        ['the last write', (write, other) => [other, write]],
        ['a write after a repeat', (write, other) => [other, write], { z: [BUSY, { json: {} }] }, 1],
        ['a write that a retry has sent', (write) => [write], { a: [{ status: 402 }, { json: {} }] }, 1],
        ['a loop', (write) => [{ ...write, forEach: '[1]', concurrency: 2 }]],
        ['a step that runs a job', (write: any) => [{ id: write.id, effect: 'inner' }]],
        [
            'a write of a late item',
            (write, other) => [
                {
                    id: 'all',
                    forEach: items,
                    steps: [
                        { ...write, when: 'item = 19' },
                        { ...other, when: 'item = 19' },
                    ],
                },
            ],
        ],
        [
            'an uncertain write that was passed over',
            (write, other) => [{ ...write, onFail: 'continue' }, other],
            { a: 'drop' },
        ],
    ])('%s is not sent again', async (_, ...given) => {
        const { first, reply, sent } = await redeliver(...given);
        expect([reply.code, sent()]).toEqual(['1006', '']);
        expect(reply.headers['effect-reason']).toMatch(/The step "(all\/)?a" has run, and is no longer/);
        expect([(await first.again(reply)).code, sent()]).toEqual(['0', '']);
    });

    test.each<[string, Steps, Routes, string]>([
        ['had not come to', (write, other) => [other, write], { z: [BUSY, { json: {} }] }, 'z a'],
        ['had skipped', (write, other) => [{ ...write, when: 'false' }, other], { z: [BUSY, { json: {} }] }, 'z'],
    ])('a step that the job %s holds nothing up', async (_, stepsOf, routes, calls) => {
        const { second, reply, sent } = await redeliver(stepsOf, routes);
        expect([(await second.again(reply)).code, sent()]).toEqual(['0', calls]);
    });
});
