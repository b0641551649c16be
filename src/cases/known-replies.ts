import { toText } from '../language/json';
import type { ValueRecord } from '../language/value';
import type { Asker } from '../loading/offline';
import { differences } from './compare';
import type { CaseReply } from './schema';

export interface Exchange {
    readonly asker: Asker;
    readonly request: ValueRecord;
    readonly reply: CaseReply;
}

interface Known extends Exchange {
    /** The test case that it is from. */
    readonly source: object;
    uses: number;
}

/** One difference in the method or the URL outweighs all others. */
const ADDRESS_WEIGHT = 1e9;

function distance(left: ValueRecord, right: ValueRecord): number {
    const address = ({ method, url }: ValueRecord): string[] => [toText(method), ...toText(url).split('/')];
    const inAddress = differences('', address(left), address(right), 'exact').length;
    return inAddress * ADDRESS_WEIGHT + differences('', left, right, 'exact').length;
}

function keyOf({ within, effect }: Asker): string {
    return `${within} ${effect}`;
}

/** What test cases answer to each effect's requests. */
export class KnownReplies {
    private readonly known = new Map<string, Known[]>();

    /** The exchanges of one test case. */
    public add(exchanges: readonly Exchange[]): void {
        for (const exchange of exchanges) {
            const key = keyOf(exchange.asker);
            this.known.set(key, [...(this.known.get(key) ?? []), { ...exchange, source: exchanges, uses: 0 }]);
        }
    }

    /**
     * The reply to the most similar request, in the first test case that has one. Equally similar requests of that
     * test case, such as polls, take turns. A step or an activity with no replies of its own gets its effect's.
     */
    public find(asker: Asker, request: ValueRecord): CaseReply | undefined {
        const all = this.known.get(keyOf(asker)) ?? this.known.get(keyOf({ ...asker, within: asker.effect })) ?? [];
        const distances = all.map((other) => distance(other.request, request));
        const least = Math.min(...distances);
        const nearest = all.filter((_, index) => distances[index] === least);
        const [next] = nearest
            .filter(({ source }) => source === nearest[0]?.source)
            .sort((left, right) => left.uses - right.uses);
        if (next !== undefined) next.uses++;
        return next?.reply;
    }
}
