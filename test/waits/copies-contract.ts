import { eventually } from '../support/cleanup';
import { postForm, receive, startWaits } from './support';

/** What holds for a callback that comes twice, at two replicas on any store. */
export function describeCopies(freshUrl: () => string | Promise<string>) {
    async function replicas() {
        const env = { EFFECTS_STORE: await freshUrl() };
        const fields = { pages: 'number', talk: 'discussion' };
        const config = { effects: { wait: receive({ caseId: '$(this.id)', acceptEarly: 'PT1H', fields }) } };
        const [one, two] = [await startWaits(config, { env }), await startWaits(config, { env })];
        await one.call('wait', { id: 'other' });
        const callBack = async (form: Record<string, string>, at = one) =>
            (await postForm(at.urlFor('7'), form)).status;

        /** Sends a callback whose write waits until the function that it gives is called. */
        async function holdUp(form: Record<string, string>) {
            const { waits } = two.runtime.host.store;
            const write = waits.receive.bind(waits);
            let release: (() => void) | undefined;
            jest.spyOn(waits, 'receive').mockImplementationOnce(async (...given) => {
                await new Promise<void>((resolve) => (release = resolve));
                return write(...given);
            });
            const status = callBack(form, two);
            const go = await eventually(() => release);
            return () => (go(), status);
        }
        return { one, callBack, holdUp, arrive: () => one.call('wait', { id: 7 }) };
    }

    describe('a callback whose write is overtaken by a whole wait', () => {
        test.each([
            ['is refused as a copy', '1', 409, '1001'],
            ['is kept if it has other content', '2', 200, '0'],
        ])('%s', async (_, pages, status, code) => {
            const { callBack, holdUp, arrive } = await replicas();
            const release = await holdUp({ pages });
            expect([await callBack({ pages: '1' }), (await arrive()).code]).toEqual([200, '0']);
            expect([await release(), (await arrive()).code]).toEqual([status, code]);
        });

        test.each([true, false])('does not end the next one, which is open by then (early: %j)', async (isEarly) => {
            const { one, callBack, holdUp, arrive } = await replicas();
            const first = isEarly ? undefined : await arrive();
            const release = await holdUp({ pages: '1' });
            await callBack({ pages: '1' });
            expect((await (first ? one.again(first) : arrive())).code).toBe('0');
            const next = await arrive();
            expect([await release(), (await one.again(next)).code]).toEqual([409, '1001']);
            expect([await callBack({ pages: '1' }), (await one.again(next)).code]).toEqual([200, '0']);
        });
    });

    describe('a saveOnly that is sent again', () => {
        const save = (talk: string, pages = '1') => ({ talk, pages, saveOnly: 'true' });

        test('sets its fields and adds no second comment, whatever came between', async () => {
            const { one, callBack, holdUp, arrive } = await replicas();
            const release = await holdUp(save('a'));
            expect([await callBack(save('a')), await release()]).toEqual([200, 200]);
            const first = await arrive();
            for (const form of [save('a'), save('b', '2'), save('b', '2'), save('a', '3'), save('a'), { talk: 'b' }])
                expect(await callBack(form)).toBe(200);
            expect((await one.again(first)).json).toEqual({ id: 7, pages: 1, talk: ['a', 'b', 'a', 'b'] });
        });

        test("is new to the case's next wait, and after an hour", async () => {
            const { one, callBack, arrive } = await replicas();
            const receiving = jest.spyOn(one.runtime.host.store.waits, 'receive');
            const first = await arrive();
            for (const form of [save('a'), {}]) await callBack(form);
            await one.again(first);
            const next = await arrive();
            for (const form of [save('b'), save('a')]) await callBack(form);
            // The store keeps its own time.
            const { key, value, keepMs } = receiving.mock.lastCall![3]!;
            await one.runtime.host.entries.set(key, value, keepMs! - 3_600_000);
            for (const form of [save('a'), save('a'), {}]) await callBack(form);
            expect((await one.again(next)).json.talk).toEqual(['b', 'a', 'a']);
        });
    });
}
