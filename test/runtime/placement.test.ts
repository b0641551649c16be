import { oneEffect, startEffects } from '../support/worker';

test.each([
    ['{"b":1.50,"2":"}"}', '{"b":1.50,"2":"}","town":"Århus"}'],
    ['\uFEFF {\n "a": [] }\r\n', '{\n "a": [] ,"town":"Århus"}'],
    ['{"town":null,"a":1}', '{"town":"Århus","a":1}'],
    ['{ }', '{"town":"Århus"}'],
    ['', '{"town":"Århus"}'],
])('a value goes into its field of %j, and the rest stays', async (body, expected) => {
    const worker = await startEffects(oneEffect('Const', { message: 'Århus' }, { into: 'town' }));
    expect(await worker.call('e', body)).toMatchObject({ code: '0', body: expected });
});
