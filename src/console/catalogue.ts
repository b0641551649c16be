import type { Runtime } from '../loading/load';
import { orNotFound, type Routes } from './api';
import { nodeView, rowOf } from './node-view';
import type { NodeRow } from './views';

export function catalogueRoutes(runtime: () => Runtime): Routes {
    return {
        'GET nodes': (): NodeRow[] => {
            const current = runtime();
            const rows = Array.from(current.summaries.values(), (summary) => rowOf(current, summary));
            const rank = ({ kind }: NodeRow): number => Number(kind === 'built-in');
            return rows.sort((left, right) => rank(left) - rank(right) || (left.id < right.id ? -1 : 1));
        },
        'GET nodes/:id': ({ id }) => orNotFound(() => nodeView(runtime(), id)),
    };
}
