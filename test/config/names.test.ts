import { problemsOf, startEffects } from '../support/worker';

const connector = (name: string) => `
    import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
    export class Own extends AConnector {
        constructor(private readonly answer = 'class') { super(); }
        getName() { return '${name}'; }
        processAction(dto) { return dto.setJsonData({ answer: this.answer }); }
    }`;

test('steps of two jobs cannot share the name that their cache and "once" keys are kept under', () => {
    const step = { id: 'pay', implementation: { id: 'Const' } };
    const effects = { order: { steps: [{ id: 'book', steps: [step] }] }, 'order.book': { steps: [step] } };
    expect(problemsOf({ effects })).toEqual([expect.stringContaining('called "order.book.pay", and so is another')]);
});

test('two classes with one text and one name are not taken for one', () => {
    const make = connector('own').replace(/export (?:default )?class/, 'export const make = () => class');
    const made = "import { make } from './make';\nexport const Own = make();";
    expect(problemsOf({}, { files: { 'make.ts': make, 'a.ts': made, 'b.ts': made } })).toEqual([
        'b.ts:1:1 The connector "own" is already exported by a.ts. Export it once.',
    ]);
});

test('a class that an index exports again is one node', async () => {
    const { call } = await startEffects(
        {},
        { files: { 'a.ts': connector('own'), 'index.ts': "export * from './a';" } },
    );
    expect((await call('own')).json).toEqual({ answer: 'class' });
});

test('a module is loaded once, so an index may export its instance or its extension again', async () => {
    const shout = `import { defineTransformer } from 'orchesty-effects';
        export default defineTransformer({ name: 'shout', description: '', create: () => () => '!' });`;
    const files = {
        'index.ts': "export * from './own'; export { default } from './shout';",
        'own.ts': `${connector('own')} export const own = new Own('instance');`,
        'shout.ts': shout,
    };
    expect((await (await startEffects({}, { files })).call('own')).json).toEqual({ answer: 'instance' });
});

test('a module that throws is reported at its own line, also after another has imported it', () => {
    const files = { 'a.ts': "import './b';", 'b.ts': "export const b = 1;\nthrow new Error('Broken.');" };
    expect(problemsOf({}, { files })).toEqual([
        expect.stringMatching(/^a\.ts:1:\d+ Broken/),
        expect.stringMatching(/^b\.ts:2:\d+ Broken/),
    ]);
});

test('two hand-written nodes of one name are a mistake that names both files', () => {
    const files = { 'a.ts': connector('own'), 'b.ts': connector('own').replace("'class'", "'other'") };
    expect(problemsOf({}, { files })).toEqual([
        'b.ts:1:1 The connector "own" is already exported by a.ts. Export it once.',
    ]);
});

test('a module may export a class beside its instance, which is then the node', async () => {
    const files = { 'a.ts': `${connector('own')} export default new Own('instance');` };
    const { call } = await startEffects({}, { files });
    expect((await call('own')).json).toEqual({ answer: 'instance' });
});

test('a hand-written node takes the place of a built-in one of its name', async () => {
    const { call } = await startEffects({}, { files: { 'a.ts': connector('hold') } });
    expect((await call('hold')).json).toEqual({ answer: 'class' });
});
