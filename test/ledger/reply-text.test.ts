import fc from 'fast-check';
import { failedReply, type Reply } from '../../src/effects/reply';
import { NestingError, parseJson } from '../../src/language/json';
import { Payload } from '../../src/language/payload';
import { Binary, ExactNumber, JsonString } from '../../src/language/value';
import { replyFromText, replyToText } from '../../src/runtime/ledger/reply-text';

const again = (reply: Reply, nesting?: number) => replyFromText(replyToText(reply), nesting);
const observe = ({ body, ...rest }: Reply) => [rest, body.text(), body.value(), body.bytes(), body.declaredJson];
const bytes = new Binary(Buffer.from([0, 255, 10]));

test.each<[string, () => Payload]>([
    ['text with line breaks', () => Payload.ofText('one\ntwo\n')],
    ['digits as text', () => Payload.ofText('12')],
    ['declared JSON', () => Payload.ofText(' 9007199254740993 ', true)],
    ['declared JSON that is broken', () => Payload.ofText('{"a":', true)],
    ['undeclared JSON with its spacing', () => Payload.ofText('{ "a": 10.50 }')],
    ['null', () => Payload.of(null)],
    ['a number', () => Payload.of(12)],
    ['bytes', () => Payload.of(bytes)],
    ['a value with the text it came from', () => Payload.of({ a: '1' }, '<a>1</a>')],
    ['rows', () => Payload.of([{ id: new ExactNumber('9007199254740993'), blob: bytes, quoted: new JsonString('a') }])],
    ['lists that look packed', () => Payload.of([['bytes', 'AA=='], ['list']])],
    ['a field called __proto__', () => Payload.of(parseJson('{"__proto__":{"a":1}}'))],
])('a body of %s comes back the same', (_, make) => {
    expect(observe(again({ status: 200, body: make() }))).toEqual(observe({ status: 200, body: make() }));
});

test('headers, failure, notes and reason come back the same', () => {
    const reply = {
        ...failedReply('unreadable', 'Too\nlarge.'),
        headers: { a: ['1', '2'] },
        notes: ['n'],
        reason: 'r',
    };
    expect(observe(again(reply))).toEqual(observe(reply));
});

test('text that is nested too deeply is recorded, and refused by the same limit when read', () => {
    const { body } = again({ status: 200, body: Payload.ofText('[[[1]]]', false, 2) }, 2);
    expect(() => body.value()).toThrow(NestingError);
});

test('any JSON value comes back the same', () => {
    const property = fc.property(fc.json(), (json) => {
        const make = () => ({ status: 200, body: Payload.of(parseJson(json)) });
        expect(observe(again(make()))).toEqual(observe(make()));
    });
    fc.assert(property, { seed: 2, numRuns: 200 });
});

test('a reply in the first stored format still opens', () => {
    const { status, body } = replyFromText(
        '{"status":201,"value":{"ids":["list",[["number","1.50"]]]},"textOmitted":true}\n',
    );
    expect([status, body.text()]).toEqual([201, '{"ids":[1.50]}']);
});
