import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { schemaText } from '../../src/cases/editor-schema';
import { readDocument } from '../../src/config/document';
import { findConnectorFiles } from '../../src/config/files';
import { stringifyJson } from '../../src/language/json';
import { tempFolder } from '../support/cleanup';
import { ROOT } from '../support/cli';
import { examplesIn } from '../support/page';
import { effect, project } from './support';

const shipped = readFileSync(join(ROOT, 'schema.json'), 'utf8');

function validatorOf(text: string) {
    const validate = new Ajv({ strictTypes: false, allowMatchingProperties: true, allErrors: true }).compile(
        JSON.parse(text),
    );
    return (value: unknown) =>
        validate(JSON.parse(stringifyJson(value)))
            ? []
            : validate.errors!.map((error) => `${error.instancePath} ${error.message}`);
}
const errorsIn = validatorOf(shipped);

test('schema.json is current; if not, run scripts/generate-schema.ts', () => {
    expect(JSON.parse(shipped)).toEqual(JSON.parse(schemaText()));
});

test('every key is explained', () => {
    const unexplained = (schema: any, path: string): string[] => {
        if (typeof schema !== 'object' || schema === null) return [];
        // A condition only selects among keys that are explained beside it.
        const keys = Object.entries<any>(
            schema.type?.includes?.('object') && !path.endsWith('/if') ? (schema.properties ?? {}) : {},
        );
        const own = keys.filter(([, key]) => !key.description).map(([name]) => `${path}/${name}`);
        return [...own, ...Object.entries(schema).flatMap(([name, inner]) => unexplained(inner, `${path}/${name}`))];
    };
    expect(unexplained(JSON.parse(shipped), '')).toEqual([]);
});

test('the shipped examples, their cases and the configurations in the docs are valid', () => {
    const { documents, cases } = findConnectorFiles(
        ['connectors', 'templates/connectors', 'test/cases/kinds'].map((folder) => join(ROOT, folder)),
    );
    const pages = readdirSync(join(ROOT, 'docs')).filter((page) => page.endsWith('.md'));
    const fences = pages.flatMap((page) => {
        const files = examplesIn(`docs/${page}`);
        const folder = tempFolder(files);
        return Object.keys(files).map((name) => [`${page} ${name}`, readDocument(join(folder, name)).value]);
    });
    const all = [...[...documents, ...cases].map((file) => [file, readDocument(file).value]), ...fences];
    expect(all.length).toBeGreaterThan(10);
    expect(all.flatMap(([file, value]) => errorsIn(value).map((error) => `${file} ${error}`))).toEqual([]);
});

test("DCR's form is valid, and its arguments are checked too", () => {
    const dcr = (args: object, key: string) => ({
        DCR: {
            Workflow: {
                Effect: {
                    'Authentication:Http': {
                        A: { type: 'DCR.Workflow.Effect.Http.HttpBasicAuthenticator', [key]: null },
                    },
                    Effects: {
                        e: effect('DCR.Workflow.Effect.Http.Get', args, {
                            parameters: [{ Name: 'a', Mandatory: 'true' }],
                        }),
                    },
                },
            },
        },
    });
    expect(errorsIn(dcr({ url: 'http://a.test', timeout: '5', 'header#X-A': 'b' }, 'username'))).toEqual([]);
    expect(errorsIn(dcr({ urll: 'http://a.test' }, 'username'))).not.toEqual([]);
    expect(errorsIn(dcr({ url: 'http://a.test' }, 'usernam'))).not.toEqual([]);
});

test.each([
    { efects: {} },
    { effects: { e: {} } },
    { effects: { e: effect('Http.Get', { url: 'http://a.test', json: {} }) } },
    { effects: { e: effect('Const', {}, { outputs: [{ continuation: 'okay' }] }) } },
    { effects: { e: effect('Const', {}, { retry: { attempts: 'many' } }) } },
    { authentication: { A: { type: 'HttpTokenAuthenticator', tokenEffect: { implementation: {} } } } },
    { applications: { a: { oauth2: { tokenUlr: 'http://a.test' } } } },
    { cases: [{ name: 'a', node: 'b', expect: { outcom: 'ok' } }] },
])('%j is not valid', (value) => {
    expect(errorsIn(value)).not.toEqual([]);
});

test("the schema command adds the user's own extensions", async () => {
    const { stdout } = await project({}).run('schema', '--connectors', join(ROOT, 'test/cases/kinds'));
    const mistaken = { effects: { e: effect('Dice', { side: 6 }) } };
    expect(stdout).toContain('How many sides it has.');
    expect([validatorOf(stdout)(mistaken).length > 0, errorsIn(mistaken)]).toEqual([true, []]);
});

test("an extension's arguments may be recursive, and are as lenient as the built-in ones", async () => {
    const tree = `
        import { defineCoreEffect, z } from 'orchesty-effects';
        const node = z.object({ size: z.int(), get children() { return z.array(node.describe('A child.')).optional(); } });
        const shape = z.discriminatedUnion('kind', ['a', 'b'].map((kind) => z.object({ kind: z.literal(kind) })));
        export const tree = defineCoreEffect({
            id: 'Tree',
            description: 'Takes a tree.',
            phase: 'before',
            arguments: z.strictObject({ root: node.describe('The root.'), shape: shape.optional(), link: z.url().optional() }),
            create: () => ({ perform: () => ({}) }),
        });`;
    const { stdout } = await project({ 'connectors/tree.ts': tree }).run('schema');
    const errors = validatorOf(stdout);
    const withChild = (child: object) =>
        errors({ effects: { e: effect('Tree', { root: { size: 1, children: child }, shape: { Kind: 'A' } }) } });
    expect(withChild({ Size: '2', children: [{ size: '3' }] })).toEqual([]);
    expect(withChild({ size: 2, children: [{ size: 'big' }] })).not.toEqual([]);
    expect(withChild({ size: 2, sise: 2 })).not.toEqual([]);
});
