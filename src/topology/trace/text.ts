import { count } from '../../config/problems';
import { labelOf } from '../../runtime/jobs/outcome';
import type { Entry, Step } from './entries';
import type { Endings, Heading, Printer, Summary } from './summary';

const MOST_LINES_PER_NODE = 25;
const MOST_LINES_PER_STEP = 5;
const MOST_ENDINGS = 10;
const LONGEST_TEXT = 2000;
const WIDEST_NAME = 32;
const PROGRESS_EVERY_MS = 2000;

function seconds(ms: number): string {
    return `${Number((ms / 1000).toFixed(2))} s`;
}

function whatNext(step: Step): string {
    const to = step.to?.length ? `-> ${step.to.join(', ')}` : '-> end';
    const [asked, delay] = [seconds((step.seconds ?? 0) * 1000), seconds(step.delayMs ?? 0)];
    switch (step.next) {
        case 'followers':
        case 'end':
            return to;
        case 'items':
            return `${count(step.items ?? 0, 'item')} ${to}${step.more ? ', then the next page' : ''}`;
        case 'stop':
            return step.outcome === 'waiting' ? 'until it is resumed' : 'stop';
        case 'repeat':
            return `repeat in ${asked}${delay === asked ? '' : ` (shortened to ${delay})`}`;
        case 'limit':
            return `limit, back through the limiter (${step.limiterKey || 'no key'})`;
        case 'redeliver':
            return `redelivery in ${delay}`;
        case 'restart':
            return `the bridge restarts after publishing ${step.published ?? 0} of ${count(step.total ?? 0, 'message')}`;
        case 'userTask':
            return 'parked as a user task';
        case 'trash':
            return '-> trash';
    }
}

/** What happened, then any lines that explain it. */
function describe(entry: Entry, withBodies: boolean): (string | undefined)[] {
    switch (entry.type) {
        case 'start':
            return [`run ${entry.correlationId} of ${entry.topology}`, withBodies ? entry.body : undefined];
        case 'event':
            return [`pipeline event ${entry.event}: ${entry.processes.join(', ') || 'no process'}`];
        case 'wait':
            return [`waits for a callback at ${entry.callbackUrl}`];
        case 'hit':
            return [
                `found ${entry.items === undefined ? '' : `${count(entry.items, 'item')} unchanged in `}${entry.id}`,
            ];
        case 'hazard':
            return [`Warning: ${entry.text}`];
        case 'jobStep': {
            const { step, index, outcome, status, reason, body } = entry;
            const result = `${labelOf(step, index)}: ${outcome}${status === undefined ? '' : ` ${status}`}`;
            return [result, reason, withBodies ? body : undefined];
        }
        case 'step': {
            const result = [entry.outcome, entry.status, whatNext(entry)].filter((part) => part !== undefined);
            return [result.join(' '), entry.reason, withBodies ? entry.body : undefined];
        }
    }
}

/** The trace for people. Unless `verbose`, a busy node's lines are counted and long texts are cut. */
export class TextPrinter implements Printer {
    private readonly lines = new Map<string, number>();
    /** When each node's read was last shown, or began. */
    private readonly reads = new Map<string, { ms: number; isShown: boolean }>();
    private width = 0;

    public constructor(
        private readonly write: (text: string) => void,
        private readonly verbose = false,
    ) {}

    public begin({ topology, platform, shortened, nodes }: Heading): void {
        for (const name of nodes) this.makeRoomFor(name);
        const timing = shortened
            ? 'Delays are shortened, except Retry-After and rate limits.'
            : 'Delays take their real time.';
        this.write(`${topology}, as on Orchesty ${platform}. ${timing}\n\n`);
    }

    public entry(entry: Entry, ms: number): void {
        // A loop's successes must not hide its failures, the later steps or the node's own result.
        const [group, most] =
            entry.type === 'jobStep'
                ? [`${entry.node} ${entry.step} ${entry.outcome}`, MOST_LINES_PER_STEP]
                : [entry.node, MOST_LINES_PER_NODE];
        const seen = (this.lines.get(group) ?? 0) + 1;
        // Without its URL nobody can end a wait.
        const folds = !this.verbose && entry.type !== 'wait';
        if (folds) this.lines.set(group, seen);
        if (folds && seen > most + 1) return;
        const folded = folds && seen > most;
        const [first = '', ...rest] = folded
            ? ['… and more; --verbose shows every step']
            : describe(entry, this.verbose);
        const lead = this.lead(entry.node, ms);
        this.line(lead, first);
        for (const text of rest) if (text) this.line(' '.repeat(lead.length + 2), text);
    }

    /** A short read shows none. */
    public progress({ node, items, percent }: { node: string; items: number; percent: number }, ms: number): void {
        const last = this.reads.get(node) ?? { ms, isShown: false };
        const isDue = percent === 100 ? last.isShown : ms - last.ms >= PROGRESS_EVERY_MS;
        if (isDue) this.line(this.lead(node, ms), `${items.toLocaleString('en')} rows read, ${percent}%`);
        if (percent === 100) this.reads.delete(node);
        else this.reads.set(node, isDue ? { ms, isShown: true } : last);
    }

    public end(summary: Summary, ms: number): void {
        const { finished, userTasks, trash, stopped, interrupted } = summary;
        this.list('Finished', finished);
        this.list('User tasks', userTasks);
        this.list('Trash', trash);
        const totals = `${finished.count} finished, ${stopped > 0 ? `${stopped} stopped, ` : ''}${count(userTasks.count, 'user task')}, ${trash.count} in the trash`;
        this.write(`\n${interrupted ? 'Interrupted after' : 'Done in'} ${seconds(ms)}: ${totals}.\n`);
    }

    private makeRoomFor({ length }: string): void {
        this.width = Math.max(this.width, this.verbose ? length : Math.min(length, WIDEST_NAME));
    }

    private lead(node: string, ms: number): string {
        // A run that another topology takes over brings names of its own.
        this.makeRoomFor(node);
        // The names of one job's steps differ at their ends.
        const name = node.length > this.width ? `…${node.slice(node.length + 1 - this.width)}` : node;
        return `${(ms / 1000).toFixed(2).padStart(7)}s  ${name.padEnd(this.width)}  `;
    }

    private list(title: string, { count: total, listed }: Endings): void {
        if (total === 0) return;
        this.write(`\n${title}\n`);
        const shown = this.verbose ? listed : listed.slice(0, MOST_ENDINGS);
        for (const { node, reason, body } of shown) {
            const lead = `  ${node.padEnd(this.width)}  `;
            this.line(lead, body || '(empty)');
            if (reason !== undefined) this.line(' '.repeat(lead.length), reason);
        }
        if (total > shown.length) this.write(`  … and ${total - shown.length} more\n`);
    }

    /** A reply's text must not move the cursor or colour the terminal. */
    private line(lead: string, text: string): void {
        const cut =
            this.verbose || text.length <= LONGEST_TEXT
                ? text
                : `${text.slice(0, LONGEST_TEXT)}… (--verbose shows all)`;
        this.write(`${(lead + cut).replace(/\p{Cc}\s*/gu, ' ')}\n`);
    }
}
