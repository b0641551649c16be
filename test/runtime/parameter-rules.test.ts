import { oneEffect, startEffects } from '../support/worker';

test.each([
    [{ values: [1.5, 2] }, ['1.50', '2.0', '"2"'], ['20', '1.05', '"2.0"']],
    [{ pattern: '(?i)^dk$' }, ['"DK"'], ['"SE"']],
    [{ type: 'datetime' }, ['"2030-01-31 12:00+01"'], ['"2030-01-31T12:00:00+99:99"', '"2030-01-31"']],
    [{ pattern: '^\\p{L}+$' }, ['"Åse"'], ['"p{L}"']],
    [{ pattern: '^a\\-b$' }, ['"a-b"'], ['"ab"']],
])('the check %j takes %j and refuses %j', async (check, good, bad) => {
    const worker = await startEffects(
        oneEffect('Const', { message: '$(v)' }, { parameters: [{ name: 'v', ...check }] }),
    );
    const codes = async (values: string[]) =>
        new Set(await Promise.all(values.map(async (v) => (await worker.call('e', `{"v":${v}}`)).code)));
    expect([await codes(good), await codes(bad)]).toEqual([new Set(['0']), new Set(['1006'])]);
});
