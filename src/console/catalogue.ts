import { hasCode } from '../base/errors';
import type { Runtime } from '../loading/load';
import { notFound, type Routes } from './api';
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
        'GET nodes/:id': ({ id }) => {
            try {
                return nodeView(runtime(), id);
            } catch (error) {
                if (hasCode(error, 'input')) notFound(error.message);
                throw error;
            }
        },
    };
}
