import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import type { Interim, Report, Result } from '../runtime/running/result';
import { type NodeServices, waitedIn } from './delivery';
import { CODE, countHeader, HEADER, type MessageHeaders, raiseHeader, removeHeaders, textHeader } from './headers';
import { setLimiterKey, setLimiterKeyAside, setReturnAddress } from './limiter';
import type { Route } from './routes';

const LONGEST_REASON_BYTES = 2048;
const MOST_NOTES = 100;

/** What described the last reply. */
const STALE = [HEADER.status, HEADER.reason, HEADER.uncertain, 'force-target-queue', 'result-detail'];
/** What only this node's own repeats need. */
const PROGRESS = [HEADER.collect, HEADER.waited, HEADER.refusals, HEADER.paced];
const REPEATS = ['repeat-hops', 'repeat-interval', 'repeat-max-hops', 'repeat-queue'];

/** Writes one result onto a message's headers, in the codes that Orchesty understands. */
export class Answer {
    private readonly headers: MessageHeaders;

    public constructor(
        private readonly node: string,
        private readonly dto: AProcessDto,
        private readonly services: NodeServices,
    ) {
        this.headers = dto.getHeaders();
    }

    /** The node is done, and the message takes `route`. */
    public route(report: Report, route: Route): void {
        const { headers } = this;
        const reason = this.describe(report, route.code === CODE.trash);
        this.leave();
        if (report.outcome !== 'ok') {
            this.services.reportFailure(this.node, report.reason ?? '', this.dto);
            // Orchesty 3.0 lets a message with this header pass through user tasks.
            if (route.code !== CODE.trash) removeHeaders(headers, ['source']);
        }
        if (route.targets !== undefined) headers['force-target-queue'] = route.targets;
        this.code(route.code, reason ?? 'Processed successfully.');
    }

    /** One page is done. The next starts with all its attempts, and is paced again. */
    public page(report: Report, cursor: string | undefined, items: number): void {
        this.describe(report, false);
        this.leave();
        removeHeaders(this.headers, [...REPEATS, 'cursor']);
        if (cursor !== undefined) this.headers.cursor = cursor;
        this.code(
            cursor === undefined ? CODE.success : items === 0 ? CODE.emptyPage : CODE.page,
            `The page has ${items} items.`,
        );
    }

    public repeat(
        { report, seconds, attempts }: Extract<Result, { kind: 'repeat' }>,
        limiterKey: string | undefined,
    ): void {
        const { headers } = this;
        const reason = this.describe(report, true);
        const waited = waitedIn(headers);
        if (waited === 0) removeHeaders(headers, [HEADER.waited]);
        setLimiterKey(headers, limiterKey);
        this.comeBack(seconds, attempts + waited, reason ?? '');
    }

    /** Without a report this is pacing, before anything is sent. */
    public limit(report: Report | undefined, limiterKey: string): void {
        const { headers } = this;
        const reason = report && this.describe(report, true);
        if (report !== undefined) raiseHeader(headers, HEADER.refusals);
        headers[HEADER.paced] = this.node;
        setLimiterKey(headers, limiterKey);
        setReturnAddress(headers);
        this.code(CODE.limit, reason ?? 'Waiting for its turn under the rate limit.');
    }

    public interim(result: Interim): void {
        const { headers } = this;
        const reason = this.explain(result.kind === 'refused' ? 'fail' : 'waiting', result.reason, true);
        if (result.kind === 'later') {
            if (result.cause === 'running') headers[HEADER.collect] = this.node;
            else if (result.cause === 'waiting') removeHeaders(headers, [HEADER.collect]);
            else
                this.services.host.log.warn(result.reason, {
                    node: this.node,
                    correlationId: textHeader(headers, 'correlation-id'),
                });
            headers[HEADER.waited] = String(waitedIn(headers) + 1);
            setLimiterKeyAside(headers);
            return this.comeBack(result.seconds, Math.max(1, countHeader(headers, 'repeat-hops')) + 2, reason ?? '');
        }
        this.leave();
        if (result.kind === 'refused') {
            if (result.status !== undefined) headers[HEADER.status] = String(result.status);
            this.services.reportFailure(this.node, result.reason, this.dto);
        }
        this.code(result.kind === 'refused' ? CODE.trash : CODE.stop, reason ?? '');
    }

    private describe(report: Report, comesBack: boolean): string | undefined {
        const { headers } = this;
        const { outcome, reason, detail, notes } = report;
        const shown = this.explain(outcome, reason !== undefined && detail ? `${reason} ${detail}` : reason, comesBack);
        headers[HEADER.status] = String(report.status);
        if (report.uncertain) headers[HEADER.uncertain] = 'true';
        if (report.recorded) raiseHeader(headers, HEADER.counter);
        if (notes !== undefined && notes.length > 0) {
            const added = notes.map((note) => this.bounded(note));
            headers[HEADER.notes] = JSON.stringify([...notesIn(headers), ...added].slice(-MOST_NOTES));
        }
        removeHeaders(headers, [HEADER.collect]);
        return shown;
    }

    /** `comesBack`: the message may reach this node again, and `$(error)` must then read what it read now. */
    private explain(outcome: string, reason: string | undefined, comesBack: boolean): string | undefined {
        const { headers } = this;
        if (comesBack) headers[HEADER.error] ??= textHeader(headers, HEADER.reason) ?? '';
        else removeHeaders(headers, [HEADER.error]);
        removeHeaders(headers, STALE);
        headers[HEADER.effect] = this.node;
        headers[HEADER.outcome] = outcome;
        return reason === undefined ? undefined : (headers[HEADER.reason] = this.bounded(reason));
    }

    private bounded(text: string): string {
        const masked = this.services.host.secrets.mask(text, LONGEST_REASON_BYTES).replace(/\s*[\r\n]\s*/g, ' ');
        if (Buffer.byteLength(masked) <= LONGEST_REASON_BYTES) return masked;
        const { read } = new TextEncoder().encodeInto(
            masked,
            new Uint8Array(LONGEST_REASON_BYTES - Buffer.byteLength('…')),
        );
        return `${masked.slice(0, read)}…`;
    }

    private leave(): void {
        removeHeaders(this.headers, PROGRESS);
        setLimiterKey(this.headers, undefined);
    }

    private comeBack(seconds: number, hops: number, reason: string): void {
        this.headers['repeat-interval'] = String(Math.max(1, Math.ceil(seconds)));
        this.headers['repeat-max-hops'] = String(hops);
        this.code(CODE.repeat, reason);
    }

    private code(code: string, message: string): void {
        this.headers['result-code'] = code;
        this.headers['result-message'] = message;
    }
}

function notesIn(headers: MessageHeaders): unknown[] {
    const text = textHeader(headers, HEADER.notes);
    try {
        return [JSON.parse(text ?? '[]') as unknown].flat();
    } catch {
        // An operator typed into the header; what they wrote is a note too.
        return [text];
    }
}
