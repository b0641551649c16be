import type { Result } from '../runtime/running/result';

/** Upper bounds in seconds. A node answers within 50 s, or tells Orchesty to come back. */
const BOUNDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

const PREFIX = 'orchesty_effects';

interface Series {
    count: number;
    seconds: number;
    /** Not cumulative; the last is for what is over every bound. */
    readonly buckets: Float64Array;
}

function outcomeOf(result: Result): string {
    switch (result.kind) {
        case 'finished':
            return result.report.outcome;
        case 'later':
            return result.cause;
        case 'parked':
            return 'waiting';
        case 'refused':
            return 'fail';
        default:
            return result.kind;
    }
}

/** One metric in Prometheus's text format. Each sample is what follows the metric's name on its line. */
export function family(name: string, type: string, help: string, samples: readonly string[]): string {
    const full = `${PREFIX}_${name}`;
    return `# HELP ${full} ${help}\n# TYPE ${full} ${type}\n${samples.map((sample) => `${full}${sample}\n`).join('')}`;
}

function histogramSamples(labels: string, { buckets, seconds, count }: Series): string[] {
    let below = 0;
    const samples = Array.from(buckets, (inBucket, index) => {
        below += inBucket;
        return `_bucket{${labels},le="${BOUNDS[index] ?? '+Inf'}"} ${below}`;
    });
    return [...samples, `_sum{${labels}} ${seconds}`, `_count{${labels}} ${count}`];
}

/** Answers and their latency, by node and outcome. A series exists from its first message, so unused nodes cost nothing. */
export class Counters {
    private readonly byNode = new Map<string, Map<string, Series>>();

    public count(node: string, result: Result, milliseconds: number): void {
        const series = this.seriesOf(node, outcomeOf(result));
        const seconds = milliseconds / 1000;
        let bucket = 0;
        while (seconds > (BOUNDS[bucket] ?? Infinity)) bucket++;
        series.buckets[bucket] = (series.buckets[bucket] ?? 0) + 1;
        series.seconds += seconds;
        series.count++;
    }

    public text(): string {
        // A node's name holds nothing that a label would have to escape.
        const all = [...this.byNode].flatMap(([node, byOutcome]) =>
            Array.from(byOutcome, ([outcome, series]) => [`effect="${node}",outcome="${outcome}"`, series] as const),
        );
        const totals = all.map(([labels, { count }]) => `{${labels}} ${count}`);
        const latencies = all.flatMap(([labels, series]) => histogramSamples(labels, series));
        return (
            family('messages_total', 'counter', 'Messages answered, by effect and outcome.', totals) +
            family('duration_seconds', 'histogram', 'Time taken to answer, by effect and outcome.', latencies)
        );
    }

    private seriesOf(node: string, outcome: string): Series {
        let byOutcome = this.byNode.get(node);
        if (byOutcome === undefined) this.byNode.set(node, (byOutcome = new Map<string, Series>()));
        let series = byOutcome.get(outcome);
        if (series === undefined) {
            series = { count: 0, seconds: 0, buckets: new Float64Array(BOUNDS.length + 1) };
            byOutcome.set(outcome, series);
        }
        return series;
    }
}
