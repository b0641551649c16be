import { messageOf } from '../base/errors';
import type { Runtime } from '../loading/load';
import type { NodeSummary } from '../loading/summary';
import { UsageError } from './common';

/** The node that the command line names. An unknown one is wrong usage. */
export function nodeNamed(runtime: Runtime, id: string): NodeSummary {
    const { findNode } = require('../describing/description') as typeof import('../describing/description');
    try {
        return findNode(runtime, id);
    } catch (error) {
        throw new UsageError(messageOf(error));
    }
}
