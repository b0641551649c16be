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
    private isClaimed = false;

    public constructor(private readonly progress: ListProgress) {}

    /** Comes before the request, and again after it, since only the second page's reply shows that a list scrolls. */
    public async claim(call: EffectCall): Promise<void> {
        if (!this.progress.scrolls || this.isClaimed || call.requests !== undefined) return;
        const entry = { key: this.keyOf(call), value: '', version: undefined, keepMs: RETRY_WINDOW_MS };
        this.isClaimed = await call.execution.host.entries.commit([entry]);
        if (!this.isClaimed) throw lost(call);
    }

    /** Lets the page be asked for again if the API has refused it. Throws when a page is lost. */
    public async settle(call: EffectCall, { status, failure }: Reply, { kind }: Result): Promise<void> {
        if (!this.progress.scrolls) return;
        if (failure === undefined ? isGatewayError(status) : failure.stage === 'unanswered') {
            if (kind === 'repeat') throw lost(call);
        } else if (failure?.stage === 'unreadable' || (status < 300 && kind === 'finished')) await this.claim(call);
        else if (this.isClaimed) await call.execution.host.entries.delete(this.keyOf(call));
    }

    private keyOf({ execution }: EffectCall): string {
        return `scroll:${digest(execution.id, toText(this.progress.at))}`;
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
