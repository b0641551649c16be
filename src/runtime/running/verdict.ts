import { STATUS_CODES } from 'node:http';
import { asSentence, messageOf } from '../../base/errors';
import type { Outcome, StanzaDefinition } from '../../config/effect';
import type { Reply } from '../../effects/reply';
import { toText } from '../../language/json';
import { Payload } from '../../language/payload';
import type { Reader, Scope } from '../../language/scope';
import type { Transform } from '../../language/transformer';
import type { Value } from '../../language/value';
import { ReplyScope } from './call';
import { defaultResult, type Repeatable } from './repeats';

export interface Stanza {
    readonly definition: StanzaDefinition;
    readonly statuses: ReadonlySet<number>;
    /** The first digits of classes such as `4xx`. */
    readonly classes: ReadonlySet<number>;
    readonly match: Reader | undefined;
    readonly transform: Transform;
}

function fits({ statuses, classes, match, definition }: Stanza, { status, failure }: Reply, scope: Scope): boolean {
    if (failure?.stage === 'credentials' || failure?.stage === 'unreadable') return false;
    // A catch-all that says `ok` speaks of replies; it must not turn "no reply" into a success.
    const isCatchAll = definition.status.length === 0;
    if (isCatchAll && failure !== undefined && definition.continuation === 'ok') return false;
    // DCR writes a status that the caller made up, such as a local timeout, as a negative number.
    const isListed =
        statuses.has(status) ||
        classes.has(Math.floor(status / 100)) ||
        (failure !== undefined && statuses.has(-status));
    try {
        return (isListed || isCatchAll) && (match === undefined || match(scope) === true);
    } catch {
        // A `match` that cannot be evaluated, as on an HTML error page, does not match.
        return false;
    }
}

/** With no stanza it is never `ok`. */
function outcomeOf(stanza: Stanza | undefined, status: number): Outcome {
    const failed = status === 408 || status === 504 ? 'timeout' : 'fail';
    return stanza?.definition.continuation ?? (stanza && status >= 200 && status < 300 ? 'ok' : failed);
}

/** What an effect's stanzas make of one reply. */
export class Verdict {
    public readonly scope: Scope;
    public readonly position: number | undefined;
    public readonly outcome: Outcome;
    /** The request may have had its effect, and cannot safely be sent again. */
    public readonly uncertain: boolean;
    /** The stanza's `result`, or the default one. */
    public readonly result: StanzaDefinition['result'];
    private readonly stanza: Stanza | undefined;

    public constructor(
        effect: Repeatable & { readonly stanzas: readonly Stanza[] },
        call: Scope,
        public readonly reply: Reply,
    ) {
        this.scope = new ReplyScope(call, reply);
        const position = effect.stanzas.findIndex((stanza) => fits(stanza, reply, this.scope));
        this.position = position < 0 ? undefined : position;
        this.stanza = position < 0 ? undefined : effect.stanzas[position];
        this.outcome = outcomeOf(this.stanza, reply.status);
        this.uncertain = reply.failure?.stage === 'unanswered' && !effect.resendable;
        const asked =
            this.stanza?.definition.result ?? (this.outcome === 'ok' ? undefined : defaultResult(effect, reply));
        this.result = this.uncertain && (asked === 'repeat' || asked === 'limit') ? undefined : asked;
    }

    /** Throws when the transformer does. */
    public value(): Value | Payload {
        return this.stanza === undefined ? this.reply.body : this.stanza.transform(this.reply.body, this.scope);
    }

    /** Whether the value is a part of the reply's JSON, as it was parsed. */
    public get picksJson(): boolean {
        return this.stanza?.definition.transformer === 'json' && this.reply.body.declaredJson;
    }

    public reason(): string {
        const { failure, reason, status } = this.reply;
        const description = this.stanza?.definition.description;
        const name = STATUS_CODES[status];
        const unmatched = this.stanza === undefined && status < 300 ? ', and no output stanza matches it' : '';
        const cause =
            failure?.reason ?? reason ?? `The reply had status ${status}${name ? ` (${name})` : ''}${unmatched}.`;
        const doubt = this.uncertain ? ' It may have taken effect, so it is not sent again.' : '';
        return `${description ? `${asSentence(description)} ` : ''}${cause}${doubt}`;
    }

    /** The value as text for an operator. A transformer that fails must not hide the reply's own failure. */
    public detail(): string {
        if (this.reply.failure !== undefined) return this.reply.detail ?? '';
        if (this.reply.detail !== undefined && this.stanza?.definition.transformer === undefined)
            return this.reply.detail;
        try {
            const value = this.value();
            return value instanceof Payload ? value.text() : toText(value);
        } catch (error) {
            return `(${messageOf(error)})`;
        }
    }
}

export function structureOf(value: Value | Payload): Value {
    return value instanceof Payload ? value.value() : value;
}
