import { EffectError } from '../../base/errors';
import { parseJson, stringifyJson } from '../../language/json';
import { isRecord, type Value } from '../../language/value';

/** How far a paged run has come. It travels in the message's cursor, so the worker holds nothing between pages. */
export interface Progress {
    pages: number;
    items: number;
    /** The position of the page to fetch; absent for the first. */
    at?: Value;
    /** Fingerprints of the latest positions and pages. */
    recent: string[];
    /** Fingerprints from pages 1, 2, 4, 8 and so on, which catch a cycle of any length. */
    landmarks: string[];
    /** The watermark that this run began with, and the one that it will leave. */
    since?: Value;
    until?: Value;
    /** All pages are sent on; only the watermark remains to be stored. */
    finished?: boolean;
}

export function readProgress(cursor: string | undefined): Progress {
    if (cursor === undefined) return { pages: 0, items: 0, recent: [], landmarks: [] };
    const progress = cursor.startsWith('{') ? parseJson(cursor) : null;
    if (isRecord(progress) && typeof progress.pages === 'number' && Array.isArray(progress.recent) && Array.isArray(progress.landmarks)) {
        return progress as unknown as Progress;
    }
    throw new EffectError('input', 'The "cursor" header was not written by this node. Remove it to start from the first page.');
}

export function writeProgress(progress: Progress): string {
    return stringifyJson(progress);
}
