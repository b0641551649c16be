// The nodes of bench/workers/features.yaml, and what each must give through any interface.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Message, NEXT } from './bridge';
import { listOf, SHAPES } from './data';
import { type Bench, ROOT } from './workers';

interface Line {
    id: number;
    name: string;
}

export interface Order {
    cvr: string;
    lines: Line[];
}

export interface Feature extends Pick<Message, 'kind' | 'headers'> {
    title: string;
    calls?: number;
    /** The results that a worker may answer with. */
    codes?: string[];
    /** Its value, or a list's items. Default: the message. */
    gives?: (order: Order) => unknown;
}

const TWO_FOLLOWERS = JSON.stringify([NEXT, { id: '65a000000000000000000005', name: 'other' }]);

const numberOf = ({ cvr, lines }: Order) => `${cvr}-${lines.length}`;
const rowsOf = ({ lines }: Order) => lines.map(({ id, name }) => ({ id: String(id), name }));

const ALL: Record<string, Feature> = {
    pass: { title: 'A Const that passes the message on' },
    map: {
        title: 'map over every line',
        gives: ({ cvr, lines: { length } }) => ({ cvr, lines: length, ids: (length * (length - 1)) / 2 }),
    },
    switch: { title: 'switch', headers: { 'worker-followers': TWO_FOLLOWERS }, codes: ['1002'] },
    loop: { title: 'A loop of expressions', gives: ({ lines }) => lines.length },
    order: { title: 'A POST', calls: 1, gives: numberOf },
    once: { title: 'The POST with once', calls: 1, gives: numberOf },
    cached: { title: 'The POST with cache, a miss', calls: 1, gives: numberOf },
    reconciled: { title: 'The POST with reconcile', calls: 1, gives: numberOf },
    steps: { title: 'The POST twice as steps, with undo', calls: 2, gives: numberOf },
    set: { title: 'Store.Set' },
    dedupe: { title: 'Dedupe' },
    collect: { title: 'Collect, lists of 20', codes: ['0', '1001', '1003'], gives: (order) => [order] },
    changed: { title: 'changedOnly, a first page', kind: 'batch', codes: ['1010'], gives: ({ lines }) => lines },
    put: { title: 'File.Put of the lines as CSV', gives: ({ cvr }) => `${cvr}.csv` },
    read: { title: 'File.Read of the lines from CSV', kind: 'batch', codes: ['0', '1010'], gives: rowsOf },
};

/** `BENCH_NODES=loop,changed` leaves out the others. */
export const FEATURES = Object.entries(ALL).filter(
    ([node]) => process.env.BENCH_NODES?.split(',').includes(node) ?? true,
);

/** Orders whose lines take `bytes`, with the files that `read` needs. */
export function ordersOf(bench: Bench, bytes: number): (serial: number) => { order: Order; body: string } {
    const list = listOf(SHAPES.nested!, bytes);
    const lines = JSON.parse(list) as Line[];
    mkdirSync(join(bench.folder, 'in'), { recursive: true });
    bench.write(`in/${lines.length}.csv`, `id,name\n${lines.map(({ id, name }) => `${id},${name}\n`).join('')}`);
    return (serial) => ({ order: { cvr: String(serial), lines }, body: `{"cvr":"${serial}","lines":${list}}` });
}

/** A copy in the scratch folder, since its files are beside it. */
export function featuresIn(bench: Bench): string {
    return bench.write('features.yaml', readFileSync(join(ROOT, 'bench/workers/features.yaml'), 'utf8'));
}

/** The JSON that the feature must give for this order. */
export function expectedOf({ gives }: Feature, { order, body }: { order: Order; body: string }): string {
    return gives === undefined ? body : JSON.stringify(gives(order));
}
