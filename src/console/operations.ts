import type { Runtime } from '../loading/load';
import { QUICK_COUNT } from '../store/search';
import type { UncertainPage, UncertainState } from '../store/uncertain';
import { choiceIn, Refusal, type Routes, searchIn } from './api';
import { callRow } from './uncertain';
import { OPERATION_STATES, type OperationsView, PAGE_SIZE } from './views';
import { waitRow } from './waits';

async function list({ host, waits }: Runtime, query: URLSearchParams): Promise<OperationsView> {
    const state = choiceIn(query, 'state', OPERATION_STATES) ?? 'open';
    const page = query.get('page') ?? '1';
    if (!/^[1-9]\d{0,6}$/.test(page)) throw new Refusal(400, '"page" must be a whole number from 1.');
    const search = searchIn(query);
    const isQuick = query.get('all') !== 'true';
    const filter = { search, isQuick, limit: PAGE_SIZE, offset: (Number(page) - 1) * PAGE_SIZE };
    const onlyCount = { ...filter, limit: 0, offset: 0 };
    const calls = (list: UncertainState): Promise<UncertainPage> =>
        host.store.uncertain.page({ ...(list === state ? filter : onlyCount), state: list });
    const isCall = state === 'uncertain' || state === 'settled';
    await host.ledger.noticeDead();
    const [found, uncertain, settled] = await Promise.all([
        waits.operations.page(isCall ? { ...onlyCount, state: 'early' } : { ...filter, state }),
        calls('uncertain'),
        calls('settled'),
    ]);
    return {
        state,
        counts: { ...found.counts, uncertain: uncertain.count, settled: settled.count },
        countedTo: isQuick && search === '' ? QUICK_COUNT : undefined,
        isPartial: (isCall ? { uncertain, settled }[state] : found).isPartial,
        rows: [...found.entries.map(waitRow), ...[...uncertain.writes, ...settled.writes].map(callRow)],
    };
}

/** The lists of waits and of uncertain calls. */
export function operationsRoutes(runtime: () => Runtime): Routes {
    return { 'GET operations': ({ query }) => list(runtime(), query) };
}
