import { toText } from '../language/json';
import { getField, isRecord, type Value, type ValueRecord } from '../language/value';
import { CODE } from '../orchesty/codes';
import { type Difference, differences } from './compare';
import type { Observed } from './drive';
import { steady } from './steady';

export type Sides = Readonly<Record<'handWritten' | 'configured', Observed>>;

/** What the SDK's client asks for when a connector says nothing. */
const SDK_ACCEPT = 'application/json, text/plain, */*';

function withoutHeaders(request: ValueRecord, names: readonly string[]): ValueRecord {
    const { headers } = request;
    return isRecord(headers)
        ? { ...request, headers: Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name))) }
        : request;
}

/** The headers that a client adds by itself are no difference, unless the connector chose them. */
function clientHeaders(handWritten: ValueRecord | undefined, configured: ValueRecord | undefined): string[] {
    const header = (request: ValueRecord | undefined, name: string): Value | undefined =>
        getField(request?.headers, name);
    const unset = ['user-agent', 'accept-encoding'].filter((name) => header(handWritten, name) === undefined);
    const acceptsAlike =
        header(handWritten, 'accept') === SDK_ACCEPT && /^$|json|\*\/\*/.test(toText(header(configured, 'accept')));
    // Most Applications name this type on every request, though it says nothing without a body.
    const isIdle = (request: ValueRecord | undefined): boolean =>
        request?.body === undefined &&
        /^(?:application\/json(?:;.*)?)?$/i.test(toText(header(request, 'content-type')));
    const idleType = isIdle(handWritten) && isIdle(configured) ? ['content-type'] : [];
    return ['content-length', ...unset, ...idleType, ...(acceptsAlike ? ['accept'] : [])];
}

const ATTRIBUTE = /\s+[^\s<>=]+="[^"]*"/g;
const START_TAG = new RegExp(`<([^\\s<>/?!]+)((?:${ATTRIBUTE.source})*)\\s*(/?)>`, 'g');

/** XML libraries differ in the declaration, the order of attributes and how they write an empty element. */
function withPlainXml(request: ValueRecord): ValueRecord {
    const { body, headers } = request;
    if (typeof body !== 'string' || !/xml/i.test(toText(getField(headers, 'content-type')))) return request;
    const plainTag = (_tag: string, name: string, written: string, slash: string): string => {
        const attributes = Array.from(written.matchAll(ATTRIBUTE), ([attribute]) => attribute.trim()).sort();
        return `<${[name, ...attributes].join(' ')}>${slash && `</${name}>`}`;
    };
    return { ...request, body: body.replace(/^<\?xml[^>]*\?>\s*/, '').replace(START_TAG, plainTag) };
}

/** Where a configured node's requests and result differ from those of the hand-written one. */
export function contrast(handWritten: Observed, configured: Observed): Difference[] {
    const bothGoOn = handWritten.result === 'continue' && configured.result === 'continue';
    // Otherwise the followers differ by design, since only a configured node keeps some for its failures.
    const isRouted = bothGoOn && handWritten.headers['result-code'] === CODE.forward;
    const facts = ({ requests, result, route, body = null, items }: Observed): ValueRecord => ({
        requests: requests.map((request, index) =>
            withoutHeaders(
                withPlainXml(request),
                clientHeaders(handWritten.requests[index], configured.requests[index]),
            ),
        ),
        result,
        ...(bothGoOn && { body }),
        ...(isRouted && { route }),
        items: items ?? null,
    });
    return differences('', facts(handWritten), facts(configured), 'exact').map((difference) => ({
        ...difference,
        path: difference.path.slice(1),
    }));
}

/** Leaves out each text of a request in which both sides vary from one play to the next, and agree in the rest. */
export function withoutNonces(found: readonly Difference[], first: Sides, second: Sides): Difference[] {
    const steadyTexts = (side: keyof Sides): Map<string, Value> =>
        new Map(
            differences('requests', first[side].requests, second[side].requests, 'exact').flatMap(
                ({ path, expected, actual }) =>
                    typeof expected === 'string' && typeof actual === 'string'
                        ? [[path, steady(expected, actual)]]
                        : [],
            ),
        );
    const [handWritten, configured] = [steadyTexts('handWritten'), steadyTexts('configured')];
    return found.filter(({ path }) => !handWritten.has(path) || handWritten.get(path) !== configured.get(path));
}
