import { STATUS_CODES } from 'node:http';
import { asSentence, messageOf } from '../../base/errors';
import type { Outcome, StanzaDefinition } from '../../config/effect';
import type { Reply } from '../../effects/reply';
import { toText } from '../../language/json';
import { Payload } from '../../language/payload';
import type { Scope } from '../../language/scope';
import type { Value } from '../../language/value';
import { ReplyScope } from './call';
import { defaultResult, isUncertain, type Repeatable } from './repeats';
import { findStanza, outcomeOf, type Stanza } from './stanzas';

/** What an effect's stanzas make of one reply. */
export class Verdict {
    public readonly scope: Scope;
    public readonly position: number | undefined;
    public readonly outcome: Outcome;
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
        const position = findStanza(effect.stanzas, reply, this.scope);
        this.position = position < 0 ? undefined : position;
        this.stanza = position < 0 ? undefined : effect.stanzas[position];
        this.outcome = outcomeOf(this.stanza, reply.status);
        this.uncertain = isUncertain(effect, reply);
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
