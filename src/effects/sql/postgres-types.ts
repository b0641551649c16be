import { types } from 'pg';
import { parseJson } from '../../language/json';
import { Binary, numberFrom, type Value } from '../../language/value';
import { isoTimestamp } from './rows';

type Convert = (text: string) => Value;

const number: Convert = (text) => numberFrom(text) ?? text;

/** Each type's id, then the id of its array. Any other type stays text. */
const KINDS: [convert: Convert, ...ids: [number, number][]][] = [
    [(text): Value => text === 't', [16, 1000]],
    [(text): Value => new Binary(Buffer.from(text.slice(2), 'hex')), [17, 1001]],
    [number, [20, 1016], [21, 1005], [23, 1007], [26, 1028], [700, 1021], [701, 1022], [1700, 1231]],
    [(text): Value => parseJson(text), [114, 199], [3802, 3807]],
    [isoTimestamp, [1114, 1115], [1184, 1185]],
    [String, [19, 1003], [25, 1009], [1042, 1014], [1043, 1015], [1082, 1182], [1083, 1183], [2950, 2951]],
];

const TEXT_ARRAY = 1009;
const splitArray = (types.getTypeParser as (id: number) => Convert)(TEXT_ARRAY);

function convertItems(items: Value, convert: Convert): Value {
    if (Array.isArray(items)) return items.map((item) => convertItems(item, convert));
    return typeof items === 'string' ? convert(items) : items;
}

const CONVERTERS = new Map<number, Convert>();
for (const [convert, ...ids] of KINDS) {
    for (const [id, arrayId] of ids)
        CONVERTERS.set(id, convert).set(arrayId, (text) => convertItems(splitArray(text), convert));
}

export function converterOf(typeId: number): Convert {
    return CONVERTERS.get(typeId) ?? String;
}
