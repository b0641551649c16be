import fc from 'fast-check';
import { parseJson, stringifyJson } from '../../src/language/json';
import { openJson, UnreadList, unreadList } from '../../src/language/json-parse';
import { outlineOf } from '../../src/language/json-scan';
import { get, post } from '../steps/support';
import { startApi } from '../support/api';
import { startEffects } from '../support/worker';
import { SEEDED } from './evaluate';

const PADDING = JSON.stringify('x'.repeat(2100));
const leaf = fc.oneof(
    fc.constantFrom(
        '1.0',
        '-0',
        '1e2',
        '9007199254740993',
        '10.50',
        '7',
        '0',
        '-0.5',
        '0.000001',
        '0.0000001',
        '1234567.123456',
        '99999999999999',
        'true',
        'null',
        '"\\u00f8"',
        '"\\/"',
        '"\\\\"',
        PADDING,
    ),
    fc.string({ unit: 'grapheme', maxLength: 40 }).map((text) => JSON.stringify(text)),
);
const name = fc.constantFrom('a', 'b', '2', '__proto__', 'c\\n');
const comma = fc.constantFrom(',', ',', ',', ',', ', ', '\n,');
const { json } = fc.letrec<{ json: string }>((tie) => ({
    json: fc.oneof(
        { maxDepth: 4 },
        leaf,
        fc
            .tuple(fc.array(tie('json'), { maxLength: 3 }), comma)
            .map(([items, by]) => `[${[...items, PADDING].join(by)}]`),
        fc
            .tuple(fc.uniqueArray(fc.tuple(name, tie('json')), { maxLength: 3, selector: ([key]) => key }), comma)
            .map(([fields, by]) => `{${fields.map(([key, value]) => `"${key}":${value}`).join(by)}}`),
        fc
            .tuple(fc.array(fc.tuple(name, leaf, leaf), { maxLength: 4 }), comma)
            .map(([rows, by]) => `[${rows.map(([key, a, b]) => `{"x":${a}${by}"${key}":${b}}`).join(by)}]`),
    ),
}));

/** Inside another list nothing is left unread. */
const eagerly = (text: string) => (parseJson(`[${text}]`) as any[])[0];

test('a text is read and written the same, whether or not its long lists are parsed', () => {
    let unparsed = 0;
    const property = fc.property(json, (text) => {
        const expected = eagerly(text);
        expect(stringifyJson(parseJson(text))).toBe(stringifyJson(expected));
        expect(stringifyJson(parseJson(text), 2)).toBe(stringifyJson(expected, 2));
        expect(parseJson(text)).toEqual(expected);
        const opened = openJson(text, 200);
        const items = opened instanceof UnreadList ? opened.itemsAsWritten() : undefined;
        if (items !== undefined)
            expect(items.map(String)).toEqual(expected.map((item: unknown) => stringifyJson(item)));
        unparsed += Number(items !== undefined);
    });
    fc.assert(property, { ...SEEDED, numRuns: 1500 });
    expect(unparsed).toBeGreaterThan(50);
});

test('a damaged text passes the check, and is parsed, exactly when JSON.parse takes it', () => {
    const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...'"\\,:[]{}0-.eEu+ \t\n\u0001\u00a0tf/'));
    const short = json.map((text) => text.replaceAll(PADDING, `"${'x'.repeat(40)}\\n"`));
    const property = fc.property(short, fc.array(edit, { minLength: 1, maxLength: 2 }), (whole, edits) => {
        const text = edits.reduce(
            (now, [at, cut, put]) =>
                now.slice(0, at % (now.length + 1)) + put + now.slice((at % (now.length + 1)) + cut),
            whole,
        );
        const takes = (parse: (text: string) => unknown) => {
            try {
                return parse(text) !== undefined;
            } catch {
                return false;
            }
        };
        const isJson = takes(JSON.parse);
        if (isJson) expect(parseJson(`{"long":[${text},${PADDING}]}`)).toMatchObject({ long: { 0: parseJson(text) } });
        return takes((all) => outlineOf(all, 200)) === isJson && takes(parseJson) === isJson;
    });
    fc.assert(property, { ...SEEDED, numRuns: 20_000 });
});

test('an object of a million fields is checked', () => {
    const fields = `${'"a":1,'.repeat(1_000_000)}"b":1.0`;
    for (const text of [`{${fields}}`, `[{${fields}}]`, `[ {${fields}}]`])
        expect(outlineOf(text, 200)?.numbers).toHaveLength(2);
});

test('a string with a million escapes is read', () => {
    expect(parseJson(JSON.stringify('\n"'.repeat(500_000)))).toHaveLength(1_000_000);
});

test('a field that is not yet parsed can be changed, set, copied and deleted as any other', () => {
    const open = () => parseJson(`{"a":[1.0,${PADDING}],"b":1}`) as any;
    expect(unreadList(open(), 'a')).toBeInstanceOf(UnreadList);
    const [changed, set, deleted] = [open(), open(), open()];
    changed.a.pop();
    set.a = 2;
    delete deleted.a;
    expect([changed, set, deleted].map((value) => stringifyJson(value))).toEqual([
        '{"a":[1.0],"b":1}',
        '{"a":2,"b":1}',
        '{"b":1}',
    ]);
    expect([{ ...open() }.a.length, structuredClone(open()).a.length, Object.freeze(open()).a.length]).toEqual([
        2, 2, 2,
    ]);
});

test('a long list goes whole from a message into a request, and from a reply into items', async () => {
    const items = Array.from({ length: 200 }, (_, id) => `{"id":${id},"price":1.50,"name":"Ærø \\"${id}\\""}`);
    const list = `[${items.join()}]`;
    const api = await startApi(({ path }) => ({
        headers: { 'content-type': 'application/json' },
        body: path === '/top' ? list : `{"data":{"items":${list}}}`,
    }));
    const worker = await startEffects({
        effects: {
            send: post(api.url, { lines: '$(lines)' }, { parameters: ['lines'], into: null }),
            count: post(
                api.url,
                { n: '$(=count(lines))', first: '$(lines[0])', lines: '$(lines)' },
                { parameters: ['lines'] },
            ),
            top: get(`${api.url}/top`, { split: '' }),
            inner: get(api.url, { split: 'data.items', chunk: 150, into: 'chunk' }),
        },
    });
    for (const node of ['send', 'count']) await worker.call(node, `{"lines":${list}}`);
    expect(api.requests.map(({ body }) => body)).toEqual([
        `{"lines":${list}}`,
        `{"n":200,"first":${items[0]},"lines":${list}}`,
    ]);
    const bodies = async (node: string) => JSON.parse((await worker.call(node)).body).map((item: any) => item.body);
    expect(await bodies('top')).toEqual(items);
    expect(await bodies('inner')).toEqual(
        [items.slice(0, 150), items.slice(150)].map((part) => `{"chunk":[${part.join()}]}`),
    );
    expect((await worker.call('send', `{"lines":${list.replace('"id":77,', '"id":77')}}`)).code).toBe('1006');
});
