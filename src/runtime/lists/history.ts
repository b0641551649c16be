import { hash } from 'node:crypto';
import { digest } from '../../base/digest';
import { messageOf } from '../../base/errors';
import { RETRY_WINDOW_MS } from '../../store/retention';
import type { Host } from '../host';
import type { ListProgress } from './progress';

const MARK_LENGTH = 11;
/** A page leaves two marks. So a run of under 48 pages needs no store, and a longer one writes once in 32. */
const KEPT_IN_CURSOR = 32 * MARK_LENGTH;
const BLOCK = 64 * MARK_LENGTH;
const AT_HAND_MS = 10 * 60_000;
const NONE: ReadonlySet<string> = new Set();

export function markOf(text: string): string {
    return hash('sha1', text, 'base64url').slice(0, MARK_LENGTH);
}

function addMarks(marks: Set<string>, text: string): void {
    for (let at = 0; at < text.length; at += MARK_LENGTH) marks.add(text.slice(at, at + MARK_LENGTH));
}

/**
 * The marks that no longer fit in a run's cursor. They are stored in blocks, each of which names the one before it
 * and is never changed, so a page that is delivered again does not meet its own mark.
 */
export class History {
    /** All the marks up to a block, by that block's id. */
    private readonly atHand = new Map<string, { marks: Set<string>; expiry: NodeJS.Timeout }>();

    public constructor(private readonly host: Pick<Host, 'entries' | 'log'>) {}

    public async recall({ older }: ListProgress): Promise<ReadonlySet<string>> {
        if (older === undefined) return NONE;
        return this.atHand.get(older)?.marks ?? this.hold(older, await this.takeUpTo(older));
    }

    /** Moves the oldest marks out of `progress` when they fill a block. */
    public async archive(progress: ListProgress, caseId: string): Promise<void> {
        const { older, recent } = progress;
        if (progress.finished) this.take(older);
        if (progress.finished || recent.length < KEPT_IN_CURSOR + BLOCK) return;
        const block = recent.slice(0, BLOCK);
        const marks = await this.takeUpTo(older);
        addMarks(marks, block);
        progress.recent = recent.slice(BLOCK);
        // A redelivered page must give the same cursor, which is a part of the next page's claim.
        progress.older = digest(caseId, older ?? '', block);
        this.hold(progress.older, marks);
        await this.orNothing(this.host.entries.set(`pages:${progress.older}`, block + (older ?? ''), RETRY_WINDOW_MS));
    }

    /** Reads back only as far as a block that is at hand, since replicas take a run's pages in turns. */
    private async takeUpTo(newest: string | undefined): Promise<Set<string>> {
        let missed = '';
        let id = newest;
        while (id && !this.atHand.has(id)) {
            const text = (await this.orNothing(this.host.entries.get(`pages:${id}`)))?.value ?? '';
            missed += text.slice(0, BLOCK);
            id = text.slice(BLOCK);
        }
        const marks = this.take(id) ?? new Set();
        addMarks(marks, missed);
        return marks;
    }

    private hold(id: string, marks: Set<string>): Set<string> {
        this.take(id);
        this.atHand.set(id, { marks, expiry: setTimeout(() => this.take(id), AT_HAND_MS).unref() });
        return marks;
    }

    private take(id = ''): Set<string> | undefined {
        const held = this.atHand.get(id);
        clearTimeout(held?.expiry);
        this.atHand.delete(id);
        return held?.marks;
    }

    /** Reading a list does not wait for a store that is down: the cursor's own marks still end any cycle. */
    private orNothing<Result>(work: Promise<Result>): Promise<Result | undefined> {
        return work.catch((error: unknown) => {
            this.host.log.warn(`Paging goes on without the store: ${messageOf(error)}`);
            return undefined;
        });
    }
}
