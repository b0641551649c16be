import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import type { Reply } from '../../effects/reply';
import { isGatewayError } from '../../http/semantics';
import { toText } from '../../language/json';
import { RETRY_WINDOW_MS } from '../../store/retention';
import type { EffectCall } from '../running/call';
import type { Result } from '../running/result';
import type { ListProgress } from './progress';

/**
 * One page of a list whose API keeps the position itself. To ask for it twice would give the next one and skip this,
 * so a read is claimed in the store. The ledger does that for a write.
 */
export class Scroll {
    /** Whether the page is asked for the first time. Undefined while that is not known. */
    private isFirst: boolean | undefined;

    public constructor(private readonly progress: ListProgress) {}

    /** Comes before the request. `mayScroll`: only the reply will tell, so an outage of the store holds nothing up. */
    public async claim(call: EffectCall, mayScroll = false): Promise<void> {
        const { scrolls } = this.progress;
        if (call.requests !== undefined || !(scrolls ?? mayScroll)) return;
        const entry = { key: this.keyOf(call), value: '', version: undefined, keepMs: RETRY_WINDOW_MS };
        const claimed = call.execution.host.entries.commit([entry]);
        this.isFirst = await (scrolls ? claimed : claimed.catch(() => undefined));
        if (scrolls && !this.isFirst) throw lost(call);
    }

    /** Whether an earlier request may have had this page. */
    public isAskedAgain({ requests, execution }: EffectCall, { resent }: Reply): boolean {
        if (requests === undefined) return this.isFirst === false;
        return resent ?? execution.progress.unanswered?.includes(execution.name) === true;
    }

    /** Lets the page be asked for again if the API has refused it. Throws when a page is lost. */
    public async settle(call: EffectCall, reply: Reply, { kind }: Result): Promise<void> {
        const { status, failure } = reply;
        const { scrolls } = this.progress;
        if (failure === undefined ? isGatewayError(status) : failure.stage === 'unanswered') {
            if (scrolls && kind === 'repeat') throw lost(call);
        } else if (failure?.stage === 'unreadable' || (status < 300 && kind === 'finished')) {
            if (scrolls && this.isAskedAgain(call, reply)) throw lost(call);
            // To come back after an outage would skip this page.
            if (scrolls && !this.isFirst) await this.claim(call).catch(() => Promise.reject(lost(call)));
        } else if (this.isFirst) await call.execution.host.entries.delete(this.keyOf(call));
    }

    /** A job may read its list again from the start. */
    private keyOf({ execution }: EffectCall): string {
        const { at, now = 0 } = this.progress;
        return `scroll:${digest(execution.id, toText(at), execution.delivery.step ? now : 0)}`;
    }
}

function lost({ execution }: EffectCall): EffectError {
    const advice =
        execution.delivery.step === undefined
            ? 'Remove the "cursor" header to start from the first page.'
            : 'Start the run again.';
    return new EffectError(
        'input',
        `The reply to a page was lost, and the API may have moved its cursor past it. ${advice}`,
    );
}
