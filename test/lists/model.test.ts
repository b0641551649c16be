import fc from 'fast-check';
import type { Answer, Received } from '../support/api';
import { itemsOf, listing, reasonOf } from './support';

const SIZE = 4;
const PAGING = {
    page: { type: 'page', size: SIZE },
    offset: { type: 'offset', size: SIZE },
    lastId: { type: 'lastId', size: SIZE },
    cursor: { type: 'cursor', next: 'next' },
    nextUrl: { type: 'nextUrl', next: 'url' },
    link: { type: 'link' },
};
const WATERMARKS = { field: { field: 'updated' }, overlap: { field: 'updated', overlap: 2 }, clock: { overlap: 1 } };

/** What happens at one request: records change or are added after the reply is made, or the request fails. */
const event = fc.oneof(
    { weight: 3, arbitrary: fc.record({ changes: fc.array(fc.nat(14), { maxLength: 2 }) }) },
    { weight: 1, arbitrary: fc.record({ status: fc.constantFrom(401, 429, 500, 503) }) },
);
const scenario = fc.record({
    cap: fc.integer({ min: 1, max: SIZE }),
    isStrict: fc.boolean(),
    order: fc.constantFrom('id', 'oldest', 'newest'),
    /** Seconds before the first run; a negative one is in the future. */
    ages: fc.array(fc.constantFrom(0, 0, 1, 60, 60, 3600, -1e9), { maxLength: 9 }),
    runs: fc.array(fc.array(event, { maxLength: 5 }), { minLength: 1, maxLength: 2 }),
});
type Scenario = typeof scenario extends fc.Arbitrary<infer Shape> ? Shape : never;

/** The changed record leaves the first page, and the other slips onto it. */
const SHIFT: Scenario = { cap: 1, isStrict: false, order: 'oldest', ages: [3600, 60], runs: [[{ changes: [0] }]] };

const stamp = (age = 0) => new Date(Date.now() - age * 1000).toISOString().replace(/\.\d+/, '');

/** An API that caps its pages, and dates its records to the second. */
class Model {
    public readonly records;
    public events: Scenario['runs'][number] = [];

    public constructor(
        private readonly type: string,
        private readonly scenario: Scenario,
    ) {
        this.records = scenario.ages.map((age, id) => ({ id, version: 0, updated: stamp(age) }));
    }

    public answer({ query }: Received): Answer {
        const { cap, isStrict, order } = this.scenario;
        const happening = this.events.shift() ?? { changes: [] };
        if ('status' in happening) return happening;
        const least = Date.parse(query.since!) + (isStrict ? 1 : 0);
        const found = this.records
            .filter(({ updated }) => Date.parse(updated) >= least)
            .map((record) => ({ ...record }));
        if (order !== 'id' && this.type !== 'lastId')
            found.sort((a, b) => a.updated.localeCompare(b.updated) * (order === 'oldest' ? 1 : -1));
        const from = this.indexOf(query.at, found);
        const next = from + cap < found.length ? from + cap : null;
        const url = next && `?at=${next}&since=${query.since}`;
        for (const index of happening.changes) this.change(index);
        return {
            headers: url ? { link: `<${url}>; rel="next"` } : {},
            json: { items: found.slice(from, from + cap), next, url },
        };
    }

    private indexOf(at: string | undefined, found: { id: number }[]) {
        if (this.type === 'lastId') return found.filter(({ id }) => id <= Number(at ?? -1)).length;
        return this.type === 'page' ? (Number(at) - 1) * this.scenario.cap : Number(at ?? 0);
    }

    private change(index: number) {
        const id = Math.min(index, this.records.length);
        this.records[id] = { id, version: (this.records[id]?.version ?? 0) + 1, updated: stamp() };
    }
}

describe.each(Object.entries(PAGING))('paging by %s', (type, paging) => {
    test.each(Object.entries(WATERMARKS))(
        'with a watermark by %s brings every change within two clean runs',
        async (_, watermark) => {
            let [model, stream] = [undefined as unknown as Model, 0];
            const position = type === 'link' || type === 'nextUrl' ? {} : { at: `$(${type})` };
            const worker = await listing(
                (request) => model.answer(request),
                { ...position, since: '$(watermark)', stream: '$(this.stream)' },
                {
                    paging,
                    watermark: { ...watermark, initial: '2000-01-01T00:00:00Z' },
                    retry: { attempts: 2 },
                    outputs: [{ status: [200] }, { status: [500], result: 'ignore' }],
                },
            );
            const property = fc.asyncProperty(scenario, async (given) => {
                model = new Model(type, given);
                const [body, arrived] = [{ stream: stream++ }, [] as unknown[]];
                for (const events of [...given.runs, [], []]) {
                    model.events = [...events];
                    const replies = await worker.follow('e', body);
                    arrived.push(...itemsOf(replies));
                    if (replies.at(-1)!.code === '0') continue;
                    expect(events).not.toEqual([]);
                    expect(reasonOf(replies)).toMatch(/status (401|429|503)|repeats an earlier page/);
                }
                expect(arrived).toEqual(expect.arrayContaining(model.records));
            });
            await fc.assert(property, { seed: 11, examples: [[SHIFT]], numRuns: 10 });
        },
    );
});
