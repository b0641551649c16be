import { CredentialsError, type Install } from '../../auth/define';
import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import type { RouteName } from '../../config/effect';
import type { Call } from '../../effects/define';
import type { Page } from '../../effects/page';
import type { Reply } from '../../effects/reply';
import { isRead } from '../../http/semantics';
import { type HttpRequest, type HttpResponse, type Send, TransportError } from '../../http/types';
import { UnreadList } from '../../language/json-parse';
import type { Payload } from '../../language/payload';
import type { Scope } from '../../language/scope';
import { getField, isRecord, type JsonText, type Value } from '../../language/value';
import type { ListProgress } from '../lists/progress';
import type { Execution } from '../steps/execution';
import { HEADER, textHeader } from './headers';
import type { Deferred, Message } from './result';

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
    'ContinueOnUncertain',
];
/** Gives the `now` of a list's first page. No configuration can write this name. */
export const LIST_TIME = '\0now';
/** Those that an effect written in a step's place does not take from its job. */
export const INLINE_NAMES = ['effect', 'error', 'settings', LIST_TIME];
export const REPLY_NAMES = ['this', 'status', 'headers'];

/** Whether one of these names is the message's user. */
export function hasUser(names: ReadonlySet<string | undefined>): boolean {
    return names.has('UserId') || names.has('User');
}

/** What is the same for every call of one node. */
export interface CallShape {
    readonly id: string;
    readonly effect: string;
    /** The field that `this` reads, for an activity. */
    readonly thisField: string | undefined;
    readonly declared: ReadonlySet<string>;
    readonly routes: Readonly<Partial<Record<RouteName, string>>>;
}

export class EffectCall implements Call {
    /** The parameters, and what paging and waits add: `page`, `callbackUrl`. */
    public readonly values = new Map<string, Value | UnreadList | undefined>();
    public position: ListProgress | undefined;
    public nextUrl: string | undefined;
    public page: Page | undefined;
    public install: Install | undefined;
    /** For `cache` and `once`: gives the value of an `ok` reply. Null after any other. */
    public readValue: (() => Value | Payload) | null | undefined;
    /** Some of its steps have written, and that has not been undone. */
    public leavesWrites = false;
    /** For a job: the `uuid()` and `now` of its parameters, and the watermarks that its steps have left to move. */
    public samples: string | undefined;
    public deferred: readonly Deferred[] | undefined;

    public readonly send: Send;
    /** For a write, the requests that have left, or may have. `accepted`: one that changes something, and succeeded. */
    public readonly requests: ('accepted' | 'sent')[] | undefined;

    public constructor(
        private readonly shape: CallShape,
        public readonly execution: Execution,
        public readonly message: Message,
        public readonly input: Value,
        writes = false,
    ) {
        const { send } = execution.delivery;
        this.requests = writes ? [] : undefined;
        this.send = writes ? (request): Promise<HttpResponse> => this.logged(request, send(request)) : send;
    }

    public get node(): string {
        return this.shape.id;
    }

    public get caseId(): string {
        return this.execution.delivery.caseId;
    }

    public get user(): string | undefined {
        return textHeader(this.message.headers, 'user');
    }

    public get tries(): number {
        return this.execution.tries;
    }

    /** In the form of a UUID, which some APIs insist on. */
    public get idempotencyKey(): string {
        const { id, progress, name } = this.execution;
        const renewed = progress.keys?.[name];
        return (renewed === undefined ? digest(id) : digest(id, 'key', renewed)).replace(
            /^(.{8})(.{4}).(.{3}).(.{3})/,
            '$1-$2-4$3-8$4-',
        );
    }

    /** A request counts from its start, since the effect may fail while it is still under way. */
    public logged({ method }: HttpRequest, exchange: Promise<HttpResponse>): Promise<HttpResponse> {
        const { requests = [] } = this;
        requests.push('sent');
        exchange.then(
            ({ status }) => {
                if (status < 400 && !isRead(method)) requests[requests.indexOf('sent')] = 'accepted';
            },
            (error: unknown) => {
                const isUnsent =
                    error instanceof TransportError
                        ? error.stage === 'unsent'
                        : error instanceof CredentialsError || error instanceof EffectError;
                if (isUnsent) requests.splice(requests.lastIndexOf('sent'), 1);
            },
        );
        return exchange;
    }

    public get(name: string): Value | undefined {
        const value = this.values.get(name);
        if (value !== undefined || this.values.has(name)) return value instanceof UnreadList ? value.value() : value;
        const { delivery, name: step } = this.execution;
        const outer = step === '' ? delivery.step?.scope : undefined;
        return outer === undefined || INLINE_NAMES.includes(name) ? this.special(name) : outer.get(name);
    }

    public asWritten(name: string): JsonText | undefined {
        const value = this.values.get(name);
        return value instanceof UnreadList ? value.asWritten() : undefined;
    }

    public special(name: string): Value | undefined {
        const { shape, message } = this;
        switch (name) {
            case 'this':
                return shape.thisField === undefined ? this.input : getField(this.input, shape.thisField);
            case 'input':
                return this.input;
            case 'effect':
                return shape.effect;
            case 'CaseId':
                return this.caseId;
            case 'UserId':
            case 'User':
                return this.user;
            case 'Role':
                return textHeader(message.headers, HEADER.role);
            case 'error':
                return textHeader(message.headers, HEADER.reason);
            case 'settings':
                return this.install?.settings;
            case LIST_TIME:
                return this.position?.now;
            case 'rest':
                return this.rest();
            case 'ContinueOnOk':
                return shape.routes.ok;
            case 'ContinueOnFail':
                return shape.routes.fail;
            case 'ContinueOnTimeout':
                return shape.routes.timeout;
            case 'ContinueOnUncertain':
                return shape.routes.uncertain;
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
