import { hash } from 'node:crypto';
import type { Install } from '../../auth/define';
import type { Call } from '../../effects/define';
import type { Reply } from '../../effects/reply';
import type { Send } from '../../http/types';
import type { Scope } from '../../language/scope';
import { getField, isRecord, type Value } from '../../language/value';
import type { Delivery } from '../delivery';

/** Names that describe the case rather than the message. No body can set them. */
export const CASE_NAMES = ['CaseId', 'UserId', 'User', 'Role'];
export const SPECIAL_NAMES = [
    'this',
    'effect',
    ...CASE_NAMES,
    'error',
    'rest',
    'ContinueOnOk',
    'ContinueOnFail',
    'ContinueOnTimeout',
];
export const REPLY_NAMES = ['this', 'status', 'headers'];

/** What is the same for every call of one node. */
export interface CallShape {
    readonly id: string;
    readonly effect: string;
    /** The field that `this` reads, for an activity. */
    readonly thisField: string | undefined;
    readonly declared: ReadonlySet<string>;
    readonly routes: Readonly<Partial<Record<'ok' | 'fail' | 'timeout', string>>>;
}

/** 128 bits that stand for `parts`. */
export function digest(...parts: (string | number)[]): string {
    return hash('sha256', parts.join('\n')).slice(0, 32);
}

export function claimKeyOf({ identity, counter }: Pick<Delivery, 'identity' | 'counter'>): string {
    return digest(identity, counter);
}

export class EffectCall implements Call {
    /** The parameters, and what paging and waits add: `page`, `callbackUrl`. */
    public readonly values = new Map<string, Value | undefined>();
    public nextUrl: string | undefined;
    public install: Install | undefined;

    public constructor(
        private readonly shape: CallShape,
        public readonly delivery: Delivery,
        public readonly input: Value,
    ) {}

    public get node(): string {
        return this.shape.id;
    }

    public get caseId(): string {
        return this.delivery.caseId;
    }

    public get send(): Send {
        return this.delivery.send;
    }

    /** In the form of a UUID, which some APIs insist on. */
    public get idempotencyKey(): string {
        return digest(this.delivery.identity).replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
    }

    public get claimKey(): string {
        return claimKeyOf(this.delivery);
    }

    public get(name: string): Value | undefined {
        const value = this.values.get(name);
        return value !== undefined || this.values.has(name) ? value : this.special(name);
    }

    public special(name: string): Value | undefined {
        const { shape, delivery } = this;
        switch (name) {
            case 'this':
                return shape.thisField === undefined ? this.input : getField(this.input, shape.thisField);
            case 'input':
                return this.input;
            case 'effect':
                return shape.effect;
            case 'CaseId':
                return delivery.caseId;
            case 'UserId':
            case 'User':
                return delivery.user;
            case 'Role':
                return delivery.role;
            case 'error':
                return delivery.error;
            case 'settings':
                return this.install?.settings;
            case 'rest':
                return this.rest();
            case 'ContinueOnOk':
                return shape.routes.ok;
            case 'ContinueOnFail':
                return shape.routes.fail;
            case 'ContinueOnTimeout':
                return shape.routes.timeout;
            default:
                return undefined;
        }
    }

    private rest(): Value {
        if (!isRecord(this.input)) return this.input;
        return Object.fromEntries(Object.entries(this.input).filter(([field]) => !this.shape.declared.has(field)));
    }
}

/** What a stanza sees: the reply, and behind it the call. */
export class ReplyScope implements Scope {
    public constructor(
        private readonly call: Scope,
        private readonly reply: Reply,
    ) {}

    public get(name: string): Value | undefined {
        if (name === 'this') return this.reply.body.value();
        if (name === 'status') return this.reply.status;
        return name === 'headers' ? (this.reply.headers ?? {}) : this.call.get(name);
    }

    public textOf(name: string): string | undefined {
        return name === 'this' ? this.reply.body.text() : undefined;
    }
}

/** `scope` with one name replaced. */
export function withValue(scope: Scope, name: string, value: Value): Scope {
    return {
        get: (wanted) => (wanted === name ? value : scope.get(wanted)),
        textOf: (wanted) => (wanted === name ? undefined : scope.textOf?.(wanted)),
    };
}
