import { digest } from '../../base/digest';
import type { Entries } from '../../store/types';
import type { Delivery, Progress } from '../steps/delivery';
import type { Execution } from '../steps/execution';

/** How many steps of a process in code may now be left out before one that version 0.1.0 recorded. */
const LOOK_AHEAD = 8;

/** What version 0.1.0 knew an event by. */
export function formerEventKey(
    { formerId }: Delivery,
    progress: Progress,
    event: string,
    body: string,
): string | undefined {
    if (formerId === undefined) return undefined;
    const { operation = 0, restarts = 0, formerPage = 0, page = 0 } = progress;
    const key = digest(formerId, operation + restarts, body);
    return event === 'Started' ? key : `${key}-${formerPage + page}`;
}

/** The body that `Started` left under version 0.1.0. */
export async function formerInput(entries: Entries, key: string): Promise<string | undefined> {
    return (await entries.get(`started:${key}`))?.value;
}

/**
 * Finds the steps of one process that version 0.1.0 recorded. It knew them by the message's body and by their
 * position, which no migration can undo: the store holds only the digest.
 */
export class FormerSteps {
    /** For each kind of step, the first position that has not been tried. */
    private readonly untried = new Map<string, number>();

    public constructor(
        private readonly execution: Execution,
        private readonly eventKey: string,
        private readonly names: readonly [node: string, event: string, process: string],
    ) {}

    /** The next write of this effect, if it was claimed. */
    public async write(effect: string, position: number): Promise<Execution | undefined> {
        const { execution } = this;
        const found = await this.find(effect, position, (id) => execution.host.store.ledger.find(digest(id, 0)));
        return found && execution.withId(found.id, found.id);
    }

    /** The state that the next update left, if it was made. */
    public async update(position: number): Promise<string | undefined> {
        const { entries } = this.execution.host;
        return (await this.find('state', position, (id) => entries.get(`receipt:${id}`)))?.record.value;
    }

    private async find<Found>(
        kind: string,
        position: number,
        lookUp: (id: string) => Promise<Found | undefined>,
    ): Promise<{ id: string; record: Found } | undefined> {
        for (let at; (at = this.untried.get(kind) ?? 0) <= position + LOOK_AHEAD;) {
            this.untried.set(kind, at + 1);
            const id = digest(this.eventKey, ...this.names, kind, at);
            const record = await lookUp(id);
            if (record !== undefined) return { id, record };
        }
        return undefined;
    }
}
