import { suggest } from '../../../base/suggest';
import { commonest } from '../../commonest';
import type { DraftRecord } from '../../layout';
import { passesRest } from '../body';
import type { Call } from '../call';
import { plain } from '../shape';
import { byCursor, type Evidence, flagsOf, type Guess, guessPaging } from './guess';
import { factsIn, listIn, splitOf } from './list';
import { type Candidate, PagingParameters } from './parameters';
import type { StatedPaging } from './stated';

/** How one operation is paged. */
export interface Plan {
    /** `split` and `paging`. */
    readonly keys?: DraftRecord;
    /** What fills a parameter in place of the message. One with no slot is not sent. */
    readonly slots: ReadonlyMap<Candidate, string | undefined>;
    /** A sentence for the effect's description. */
    readonly remark?: string;
}

/** The names that paging gives the request, which a parameter would hide. */
export const PAGING_NAMES = ['page', 'offset', 'cursor', 'lastId', 'size'];

const NONE: Plan = { slots: new Map() };
const READS = /(?:^|[^a-z])(?:search|query|list)(?![a-z])/;

function candidatesOf({ parameters, payload }: Call): Candidate[] {
    const fields = payload === undefined || passesRest(payload) ? [] : payload.fields;
    return [...parameters.filter(({ place }) => place === 'query'), ...fields];
}

/** Another POST may change something for each page. */
function reads({ operation: { method, path, name } }: Call): boolean {
    const words = (text: string): string => text.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
    return (
        method === 'GET' ||
        (method === 'POST' && (/[/.:_-](?:search|query)$/i.test(path) || READS.exec(words(name))?.index === 0))
    );
}

function evidenceOf(call: Call, parameters: PagingParameters): Evidence | undefined {
    const { shape, headers } = call.expected;
    const list = shape && listIn(shape, call.operation.path);
    return shape && list && headers && { parameters, list, facts: factsIn(shape, list), headers };
}

/** Recognises the paging of a description's operations. */
export class Paging {
    private cursors: Map<string, (string | undefined)[]> | undefined;

    /** `all` gives every operation, so that a guess does not depend on a filter. */
    public constructor(private readonly all: () => readonly Call[]) {}

    public planOf(call: Call): Plan {
        if (!reads(call)) return NONE;
        const { part } = call.operation;
        const parameters = new PagingParameters(candidatesOf(call));
        const evidence = evidenceOf(call, parameters);
        const guess = evidence && guessPaging(evidence, () => this.borrowed(evidence));
        if (evidence === undefined || guess === undefined) {
            if (parameters.positions.length === 0) return NONE;
            const cause =
                evidence === undefined ? 'the reply shows no one list' : 'nothing shows where the next page is';
            part.note(
                `There is a paging parameter, but ${cause}. The effect gives one page, and its description says so.`,
            );
            return { ...NONE, remark: 'Gives one page only.' };
        }
        part.note(`Paging is guessed: ${guess.words}.`);
        const { paging, position } = guess;
        const size = parameters.askedSize;
        const slots = new Map<Candidate, string | undefined>(
            parameters.positions.filter(({ isRequired }) => !isRequired).map((rival) => [rival, undefined]),
        );
        if (size !== undefined && parameters.size !== undefined) slots.set(parameters.size, 'size');
        if (position !== undefined) slots.set(position, paging.type);
        const switchOn = parameters.all.find(({ name }) => position && plain(name) === `use${plain(position.name)}`);
        if (switchOn?.schema.type === 'boolean') slots.set(switchOn, '= true');
        return { keys: { split: splitOf(evidence.list), paging: { ...paging, size } }, slots };
    }

    /** For a reply that does not show its cursor: where most others that take this parameter have it. */
    private borrowed(evidence: Evidence): Guess | undefined {
        this.cursors ??= this.knownCursors();
        for (const position of evidence.parameters.cursors) {
            const known = this.cursors.get(position.name) ?? [];
            const next = commonest(known);
            if (next === undefined || known.filter((each) => each === next).length < 0.75 * known.length) continue;
            const words = `"${position.name}" takes the cursor at "${next}", as in other operations. This reply does not show it, so check that a second page comes`;
            return { paging: { type: 'cursor', next, ...flagsOf(evidence) }, position, words };
        }
        return undefined;
    }

    private knownCursors(): Map<string, (string | undefined)[]> {
        const known = new Map<string, (string | undefined)[]>();
        for (const call of this.all().filter(reads)) {
            const parameters = new PagingParameters(candidatesOf(call));
            const evidence = parameters.cursors.length > 0 ? evidenceOf(call, parameters) : undefined;
            const { position, paging } = (evidence && byCursor(evidence)) ?? {};
            if (position !== undefined) known.set(position.name, [...(known.get(position.name) ?? []), paging?.next]);
        }
        return known;
    }
}

/** The plan that an overlay states. */
export function statedPlan(call: Call, stated: StatedPaging): Plan {
    if (stated === false) return NONE;
    const { split, parameter, sizeParameter, ...paging } = stated;
    const candidates = candidatesOf(call);
    const slots = new Map<Candidate, string>();
    for (const [name, slot] of [
        [parameter, paging.type],
        [sizeParameter, 'size'],
    ] as const) {
        if (name === undefined) continue;
        const found = candidates.find((candidate) => candidate.name === name);
        if (found === undefined) {
            const hint = suggest(
                name,
                candidates.map((candidate) => candidate.name),
            );
            call.operation.part.refuse(
                `"x-paging" names "${name}", which is no query parameter or field of this operation.${hint}`,
            );
        }
        slots.set(found, slot);
    }
    return { keys: { split, paging }, slots };
}
