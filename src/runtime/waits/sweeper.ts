import { messageOf } from '../../base/errors';
import type { Wait } from '../../store/waits';
import { localFlag, type Platform, type WaitContext } from './context';
import { tokenText } from './tokens';
import { type ResumeTarget, settling } from './transitions';

const TICK_MS = 1000;
/** Asking whether a PostgreSQL store exists costs a connection. */
const TICK_WITHOUT_STORE_MS = 3000;
const BATCH = 50;
/** A token is posted until it arrives. One that the platform took is most likely just in a queue. */
const AFTER_ACCEPTED = { first: 5000, longest: 900_000 };
const AFTER_REFUSED = { first: 1000, longest: 60_000 };

function pause({ first, longest }: typeof AFTER_ACCEPTED, tries: number): number {
    return Math.min(first * 2 ** tries, longest);
}

/** Passes the deadlines of parked waits and posts their tokens. Replicas race for each wait, and one wins. */
export class Sweeper {
    private timer: NodeJS.Timeout | undefined;
    private sweeping: Promise<void> | undefined;
    private isWanted = false;
    private isStopped = false;
    private isFailing = false;

    public constructor(
        private readonly context: WaitContext,
        private readonly platform: Platform,
    ) {}

    public readonly wake = (): void => {
        this.isWanted = true;
        if (!this.isStopped) this.sweeping ??= this.sweep();
    };

    public async stop(): Promise<void> {
        this.isStopped = true;
        clearTimeout(this.timer);
        await this.sweeping;
    }

    private async sweep(): Promise<void> {
        const { rows, host } = this.context;
        let next = TICK_WITHOUT_STORE_MS;
        clearTimeout(this.timer);
        try {
            if (await host.store.exists()) next = TICK_MS;
            while (next === TICK_MS && this.isWanted && !this.isStopped) {
                this.isWanted = false;
                const due = await rows.due(localFlag(this.context), Date.now(), BATCH);
                if (due.length === BATCH) this.isWanted = true;
                await Promise.all(due.map((wait) => this.resume(wait)));
            }
            this.isFailing = false;
        } catch (error) {
            if (!this.isFailing) host.log.warn('Waits cannot be resumed for now.', { reason: messageOf(error) });
            this.isFailing = true;
        }
        this.sweeping = undefined;
        if (!this.isStopped) this.timer = setTimeout(this.wake, next).unref();
    }

    private async resume(due: Wait): Promise<void> {
        const { rows, host } = this.context;
        const { tries, node, caseId, key } = due;
        const isOverdue = due.state === 'open' && due.deadline <= Date.now();
        const dueAt = Date.now() + pause(AFTER_ACCEPTED, tries);
        const wait = await rows.change(due, { ...(isOverdue && settling(due, 'timeout')), dueAt, tries: tries + 1 });
        if (wait === undefined) return;
        try {
            await this.platform.startRun(this.targetOf(wait), tokenText(wait), await rows.headersOf(key));
        } catch (error) {
            host.log.warn('A wait was not resumed, and is tried again.', {
                node,
                caseId,
                wait: key,
                reason: messageOf(error),
            });
            await rows.change(wait, { dueAt: Date.now() + pause(AFTER_REFUSED, tries) });
        }
    }

    /** The start node may have been renamed since the wait opened. */
    private targetOf({ node, resume }: Wait): ResumeTarget {
        const stored = JSON.parse(resume ?? '') as ResumeTarget;
        return stored.chosen
            ? stored
            : (this.context.waitingNodes.get(node.toLowerCase())?.receiver.terms.resume ?? stored);
    }
}
