import type { Outcome, StanzaDefinition } from '../../config/effect';
import type { Site } from '../../config/site';
import type { Reply } from '../../effects/reply';
import type { Reader, Scope } from '../../language/scope';
import type { Transform } from '../../language/transformer';
import type { Registry } from '../loading/registry';
import { compileTransform } from '../loading/transforms';

export interface Stanza {
    readonly definition: StanzaDefinition;
    readonly fitsStatus: (reply: Reply) => boolean;
    readonly match: Reader | undefined;
    readonly transform: Transform;
}

/** The specification's default; its other two stanzas say what `outcomeByStatus` says. */
export const DEFAULT_STANZA: StanzaDefinition = {
    status: [200, 201, 202, 203, 204, 205, 206, 207, 208],
    continuation: 'ok',
};

/** The outcome when no stanza fits: never `ok`. */
export function unmatchedOutcome(status: number): Outcome {
    return status === 408 || status === 504 ? 'timeout' : 'fail';
}

export function outcomeOf(stanza: Stanza | undefined, status: number): Outcome {
    if (stanza === undefined) return unmatchedOutcome(status);
    return stanza.definition.continuation ?? (status >= 200 && status < 300 ? 'ok' : unmatchedOutcome(status));
}

export function compileStanza(definition: StanzaDefinition, site: Site, registry: Registry): Stanza {
    const { match = '' } = definition;
    return {
        definition,
        fitsStatus: compileStatuses(definition),
        match: match.trim() === '' ? undefined : site.at('match').expression(match),
        transform: compileTransform(definition, site, registry),
    };
}

function compileStatuses({ status: statuses, continuation }: StanzaDefinition): (reply: Reply) => boolean {
    // A catch-all that says `ok` speaks of replies; it must not turn "no reply" into a success.
    if (statuses.length === 0) return (reply) => reply.failure === undefined || continuation !== 'ok';
    const codes = new Set(statuses.filter((status) => typeof status === 'number'));
    const classes = new Set(statuses.filter((status) => typeof status === 'string').map((status) => Number(status[0])));
    // DCR writes a status that the caller made up, such as a local timeout, as a negative number.
    return ({ status, failure }) =>
        codes.has(status) || classes.has(Math.floor(status / 100)) || (failure !== undefined && codes.has(-status));
}

/** The position of the first stanza that fits, or -1. */
export function findStanza(stanzas: readonly Stanza[], reply: Reply, scope: Scope): number {
    const stage = reply.failure?.stage;
    if (stage === 'credentials' || stage === 'unreadable') return -1;
    return stanzas.findIndex(
        (stanza) => stanza.fitsStatus(reply) && (stanza.match === undefined || holds(stanza.match, scope)),
    );
}

/** A `match` that cannot be evaluated, as on an HTML error page, does not match. */
function holds(match: Reader, scope: Scope): boolean {
    try {
        return match(scope) === true;
    } catch {
        return false;
    }
}
