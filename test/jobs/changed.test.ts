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
