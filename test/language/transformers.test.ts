import { SourceError } from '../../src/base/errors';
import { toText } from '../../src/language/json';
import { Payload } from '../../src/language/payload';
import { namesOf } from '../../src/language/scope';
import { builtInTransformers } from '../../src/language/transformers';
import { Binary, JsonString, type Value } from '../../src/language/value';
import { scopeOf } from './evaluate';

function transformer(name: string, expression = '', options?: unknown) {
    const definition = builtInTransformers.find((each) => each.name === name)!;
    const names = namesOf(['this', 'status']);
    const transform = definition.create({ expression, arguments: definition.arguments?.parse(options), names });
    return (input: string | Payload) =>
        transform(typeof input === 'string' ? Payload.ofText(input) : input, scopeOf({ this: 'other', status: 200 }));
}

test.each<[string, string, string, Value]>([
    ['json', 'companies[0]', '{"companies": [{"n": 1}]}', { n: 1 }],
    ['json', 'name', '{}', null],
    ['json', 'name', '', null],
    ['json', '', '"0123"', '0123'],
    ['dcr', '[this.a, status, string(this)]', '{ "a": 1 }', [1, 200, '{ "a": 1 }']],
    ['dcr', 'null', 'anything', null],
    ['string', '', '{ "a": 1 }', '{ "a": 1 }'],
    ['null', '', 'anything', null],
    ['encode-as-json-string', '', '<top title="foo" />', new JsonString('<top title="foo" />')],
    ['encode-datetime-as-unixtime-seconds', '', '2024-01-02T04:04:05.9+01:00', 1704164645],
    ['encode-datetime-as-unixtime-seconds', '', '1970-01-02', 86400],
    ['encode-datetime-as-unixtime-seconds', '', '', null],
    ['json-int-array-to-base64', 'value', '{"value": [34, 54, 64, -1]}', new Binary(Buffer.from([34, 54, 64, 255]))],
    ['xml', 'a.b.@id', '<a><b id="01"/></a>', '01'],
    ['xml', 'a.c', '<a/>', null],
    ['xml', '', '', null],
])('%s %j on %j', (name, expression, input, result) => expect(transformer(name, expression)(input)).toEqual(result));

test('preserve gives the payload itself', () => {
    const payload = Payload.ofText('{ "a": 1.0 }');
    expect(transformer('preserve')(payload)).toBe(payload);
});

test('encode-as-json-string supplies the quotes, also for a structure', () => {
    expect(toText(transformer('encode-as-json-string')(Payload.of({ a: 1 })) as Value)).toBe('"{\\"a\\":1}"');
});

test('xml takes arguments', () => {
    expect(transformer('xml', 'a.b', { lists: ['b'] })('<a><b>1</b></a>')).toEqual(['1']);
});

test.each([
    ['json', 'a', '<html>', 'it is not JSON (it looks like HTML or XML).'],
    ['xml', '', '<a>', 'it is not XML'],
    ['encode-datetime-as-unixtime-seconds', '', '01/02/2024', 'ISO 8601'],
    ['json-int-array-to-base64', 'a', '{"a": [1, 256]}', 'item 1 is not one'],
    ['json-int-array-to-base64', 'a', '{}', 'found null'],
])('%s %j fails on %j', (name, expression, input, message) => {
    expect(() => transformer(name, expression)(input)).toThrow(message);
});

test.each(['json', 'dcr', 'xml', 'json-int-array-to-base64'])('%s checks its expression at load', (name) => {
    expect(() => transformer(name, 'this[0')).toThrow(SourceError);
});
