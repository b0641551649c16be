import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import { parseJson, stringifyJson } from '../../language/json';
import { isRecord, type Value } from '../../language/value';
import { RETRY_WINDOW_MS } from '../../store/retention';
import type { Batch } from '../../store/seen';
import type { Host } from '../host';

/** How far a paged run has come. It travels in the message's cursor, so any replica can fetch the next page. */
export interface ListProgress {
    pages: number;
    items: number;
    /** The `now` of all its requests, in milliseconds. */
    now?: number;
    /** The position of the page to fetch; absent for the first. */
    at?: Value;
    /** Fingerprints of the latest positions and pages, one after the other. */
    recent: string;
    /** The newest block of earlier fingerprints, in `History`. */
    older?: string;
    /** Fingerprints from pages 1, 2, 4, 8 and so on, which end a cycle of any length even when those blocks are lost. */
    landmarks: string;
    /** How many items the last page had, when that was fewer than `size`. */
    short?: number;
    /** Nothing says that there is another page: it is asked for since the API may have capped the last one. */
    probing?: boolean;
    /** The API gave the same cursor again, so it keeps the position itself. */
    scrolls?: boolean;
    /** The watermark that this run began with, and the one that it will leave. */
    since?: Value;
    until?: Value;
    /** When the run is to end, in milliseconds, and the `$(until)` of its present window. */
    end?: number;
    windowEnd?: Value;
    /** How many windows it has finished, and the fingerprints of the last one's items that this one fetches again. */
    windows?: number;
    behind?: string[];
    /** The greatest `total` and `totalPages` that its pages have given. */
    total?: number;
    totalPages?: number;
    /** Items have moved from one page to another, so one may have been missed. */
    shifted?: boolean;
    /** When the run began, in milliseconds; by the API's clock if that is behind ours. */
    began?: number;
    /** The milliseconds that the API rounds its times to, for a watermark with no `field`. */
    span?: number;
    /** The times and fingerprints of the items that the next run will fetch again. */
    passed?: [time: number, mark: string][];
    /** The run before left a `Carryover`. */
    carryover?: boolean;
    /** The latest item's time, for as long as the items have come oldest first; then false. */
    ascending?: number | false;
    /** An item that changed during the run came on a later page. */
    changed?: boolean;
    /** The items that `changedOnly` selected last. */
    batch?: Batch;
    /** A page may be missing, so the watermark must stay. */
    partial?: boolean;
    /** All pages are sent on; only the watermark and the seen items remain to be stored. */
    finished?: boolean;
}

/** The progress of a list before its first page. */
export const FIRST_PAGE = {
    pages: 0,
    items: 0,
    recent: '',
    landmarks: '',
    at: undefined,
    older: undefined,
    short: undefined,
    probing: undefined,
    scrolls: undefined,
    total: undefined,
    totalPages: undefined,
    ascending: undefined,
    changed: undefined,
    finished: undefined,
} satisfies ListProgress;

const STORED = 'stored:';
const LONGEST_IN_HEADER = 16 * 1024;

/** Turns progress into a cursor and back. Orchesty stores headers, so progress that holds a secret stays in our store. */
export class Cursors {
    public constructor(private readonly host: Pick<Host, 'entries' | 'secrets'>) {}

    public async read(cursor: string | undefined): Promise<ListProgress> {
        if (cursor === undefined) return { ...FIRST_PAGE, now: Date.now() };
        const text = cursor.startsWith(STORED) ? (await this.host.entries.get(`cursor:${cursor}`))?.value : cursor;
        const progress = text?.startsWith('{') ? parseJson(text) : null;
        if (
            isRecord(progress) &&
            typeof progress.pages === 'number' &&
            [progress.recent, progress.landmarks].every((marks) => typeof marks === 'string')
        ) {
            return progress as unknown as ListProgress;
        }
        const cause =
            text === undefined
                ? "is not in this worker's store (replicas must share EFFECTS_STORE)"
                : 'was not written by this node';
        throw new EffectError('input', `The "cursor" header ${cause}. Remove it to start from the first page.`);
    }

    public async write(progress: ListProgress): Promise<string> {
        const text = stringifyJson(progress);
        const data = stringifyJson([progress.at, progress.since, progress.until]);
        if (text.length <= LONGEST_IN_HEADER && this.host.secrets.mask(data) === data) return text;
        const cursor = STORED + digest(text);
        await this.host.entries.set(`cursor:${cursor}`, text, RETRY_WINDOW_MS);
        return cursor;
    }
}
