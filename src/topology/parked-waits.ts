import { HEADER } from '../runtime/running/headers';
import type { Catalogue } from './routes';
import { header } from './runner/headers';
import type { RunnerEvent } from './runner/types';

/** Follows the messages that left the runner for a wait with `resume`, and will come back as new runs. */
export class ParkedWaits {
    /** How many are parked, by node and case. Below zero when a return overtook the reply that parked it. */
    private readonly parked = new Map<string, number>();
    /** Runs that have not reached their first connector. The first run is not among them. */
    private readonly returning = new Set<string>();
    private hasStarted = false;
    private wake: ((resumed: boolean) => void) | undefined;

    public constructor(private readonly catalogue: Catalogue) {}

    public note(event: RunnerEvent): void {
        if (event.type === 'started') {
            if (this.hasStarted) this.returning.add(event.correlationId);
            this.hasStarted = true;
            this.wake?.(true);
        }
        if (event.type !== 'step' || event.reply === undefined) return;
        const isReturn = this.returning.delete(event.correlationId);
        if (this.catalogue.get(event.node.name)?.resume === undefined) return;
        const { headers } = event.reply;
        const parks = event.next.kind === 'stop' && header(headers, HEADER.outcome) === 'waiting';
        // A return that parks is a duplicate, or waits again.
        if (parks === isReturn) return;
        const key = `${event.node.name} ${header(headers, HEADER.caseId) || event.correlationId}`;
        const count = (this.parked.get(key) ?? 0) + (parks ? 1 : -1);
        if (count !== 0) this.parked.set(key, count);
        else this.parked.delete(key);
    }

    /** True when a run starts again; false when nothing is parked. */
    public async nextResume(): Promise<boolean> {
        for (const count of this.parked.values()) if (count > 0) return new Promise((resolve) => (this.wake = resolve));
        return false;
    }

    public abandon(): void {
        this.parked.clear();
        this.wake?.(false);
    }
}
