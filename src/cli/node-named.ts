import { messageOf } from '../base/errors';
import type { Runtime } from '../runtime/load';
import type { NodeSummary } from '../runtime/summary';
import { UsageError } from './common';

/** The node that the command line names. An unknown one is wrong usage. */
export function nodeNamed(runtime: Runtime, id: string): NodeSummary {
    const { findNode } = require('../runtime/description') as typeof import('../runtime/description');
    try {
        return findNode(runtime, id);
    } catch (error) {
        throw new UsageError(messageOf(error));
    }
}
