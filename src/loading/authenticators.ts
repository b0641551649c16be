import type { Authenticate, AuthenticatorContext, Caller, InnerResult } from '../auth/define';
import { delayOf, explanationIn } from '../auth/refusal';
import { EffectError, messageOf } from '../base/errors';
import type { Secrets } from '../base/secrets';
import { findKey } from '../config/normalise';
import type { Entry, Sections } from '../config/sections';
import type { Site } from '../config/site';
import type { Reply } from '../effects/reply';
import { toText } from '../language/json';
import { recording } from '../language/recording';
import { namesOf } from '../language/scope';
import { isRecord, kindOf, type Value, type ValueRecord } from '../language/value';
import type { Host } from '../runtime/host';
import { EffectCall, hasUser } from '../runtime/running/call';
import type { Effect } from '../runtime/running/effect';
import { readParameters } from '../runtime/running/parameters';
import type { Message } from '../runtime/running/result';
import { structureOf, Verdict } from '../runtime/running/verdict';
import { Execution } from '../runtime/steps/execution';
import { checkNoFollower } from './callees';
import { compileEffect, type Surroundings } from './effect';
import { placeEffect } from './placement';
import { DCR_PREFIX } from './registry';

/** An effect that runs inside another, with its application and the names that its arguments read. */
export type InnerEffect = ((caller: Caller, input?: ValueRecord) => Promise<InnerResult>) &
    Partial<Pick<Effect, 'application' | 'isPersonal' | 'uses'>>;

/** What an authenticator is made of. */
type Part = InnerEffect | Authenticate | undefined;

const CALLER_NAMES = ['CaseId', 'UserId', 'User', 'settings'];

/** Compiles each named authenticator once, so that all its effects share its tokens. */
export class Authenticators {
    private readonly compiled = new Map<Entry, Authenticate | undefined>();
    private readonly underWay = new Set<Entry>();

    public constructor(
        private readonly sections: Sections,
        private readonly around: Surroundings,
    ) {}

    public named(name: string, site: Site): Authenticate | undefined {
        const { authentication } = this.sections;
        if (name.toLowerCase() === 'anonymous' && authentication.get(name) === undefined) {
            return (request, _caller, next) => next(request);
        }
        const entry = authentication.find(name, site);
        if (entry === undefined) return undefined;
        if (this.underWay.has(entry)) {
            site.error(`The authenticator "${entry.id}" needs itself to get its credentials.`);
        } else if (!this.compiled.has(entry)) {
            this.underWay.add(entry);
            this.compiled.set(entry, this.compile(entry));
            this.underWay.delete(entry);
        }
        return this.compiled.get(entry);
    }

    /** An authenticator by name, or one written in place. */
    public given(id: string, raw: Value, site: Site, settings?: readonly string[]): Authenticate | undefined {
        return typeof raw === 'string' ? this.named(raw, site) : this.compile({ id, raw, site }, settings);
    }

    /** `settings` are the names that `$(settings.name)` may use; empty allows any. `parts` collects what it compiles, and `used` the names that it reads. */
    public contextFor(
        name: string,
        place: Site,
        settings: readonly string[],
        parts: Part[] = [],
        used = new Set<string | undefined>(),
    ): AuthenticatorContext {
        const noted = <Compiled extends Part>(part: Compiled): Compiled => (parts.push(part), part);
        return {
            ...this.around.host,
            name,
            site: place.withNames(recording(namesOf(CALLER_NAMES, { settings }), used)),
            effect: (effect, site) => noted(this.inner(`${name}.token`, effect, site)),
            authenticator: (definition, site) => noted(this.given(name, definition, site, settings)),
        };
    }

    private compile({ id, raw, site: place }: Entry, settings: readonly string[] = []): Authenticate | undefined {
        const parts: Part[] = [];
        const used = new Set<string | undefined>();
        const context = this.contextFor(id, place, settings, parts, used);
        const { site } = context;
        const typeKey = isRecord(raw) ? (findKey(raw, 'type') ?? findKey(raw, 'id')) : undefined;
        if (!isRecord(raw) || typeKey === undefined) {
            site.error(
                `${site.label} must be an object with a "type", not ${isRecord(raw) ? 'one without' : kindOf(raw)}.`,
                'key',
            );
            return undefined;
        }
        const { [typeKey]: written, ...keys } = raw;
        // .NET names a class with its assembly after a comma.
        const type = toText(written)
            .replace(/,.*/, '')
            .replace(DCR_PREFIX, '')
            .replace(/^Http\./i, '');
        const definition = this.around.registry.authenticators.find(type, site.at(typeKey));
        const options = definition && site.read(definition.arguments, keys);
        if (definition === undefined || options === undefined) return undefined;
        const authenticate = site.attempt(() => definition.create(options, context));
        const application = parts.find((part) => part?.application !== undefined)?.application;
        if (authenticate === undefined) return undefined;
        if (application !== undefined) authenticate.application = application;
        if (hasUser(used) || parts.some((part) => part?.isPersonal === true)) authenticate.isPersonal = true;
        return authenticate;
    }

    /**
     * An effect, inline or by id, that runs as a plain call for someone else. It gets the credentials of its
     * caller's install when it names an application, or with `asApplication`.
     */
    public inner(id: string, raw: Value, site: Site, asApplication = false): InnerEffect {
        const entry = typeof raw === 'string' ? this.sections.effects.find(raw, site) : { id, raw, site };
        const effect = entry && compileEffect(entry, this.around, { inheritsInstall: true });
        if (effect === undefined)
            return () => Promise.reject(new EffectError('configuration', `"${id}" is not configured.`));
        if (effect.waits || effect.list !== undefined) site.error('This effect must give one value at once.');
        checkNoFollower(effect, 'A call of an authenticator or an application', site);
        const placement = placeEffect(effect);
        const hasCredentials = asApplication || effect.application !== undefined;
        // Asking for a token twice does no harm, whatever the method.
        const resendable: Effect = { ...effect, phase: 'before', resendable: true };
        const run: InnerEffect = async (caller, input = {}) => {
            const application = caller.install?.application;
            if (effect.application !== undefined && effect.application !== application) {
                throw new EffectError(
                    'configuration',
                    `"${effect.id}" names the application "${effect.application}", so it cannot run for "${application ?? ''}".`,
                );
            }
            const execution = executionFor(this.around.host, id, caller);
            const call = new EffectCall(placement, execution, messageOfCaller(caller), input);
            call.install =
                caller.install && (hasCredentials ? caller.install : { ...caller.install, authenticate: undefined });
            readParameters(effect, placement.bindings, call);
            const perform = (): Promise<Reply> => effect.perform(call);
            const reply = await execution.perform({ node: id, body: '', writes: false, resendable: true, perform });
            return innerResult(new Verdict(resendable, call, reply as Reply), this.around.host.secrets);
        };
        const { uses, application } = effect;
        const isPersonal = effect.isPersonal === true || effect.readsUser === true;
        return Object.assign(run, { uses, application, isPersonal });
    }
}

/** It has no deadline of its own, so it always ends in a reply. */
function executionFor(host: Host, id: string, caller: Caller): Execution {
    const delivery = {
        node: id,
        id: `${id}\n${crypto.randomUUID()}`,
        caseId: toText(caller.get('CaseId')),
        attempt: 1,
        answerBy: Infinity,
        progress: {},
        send: caller.send,
        install: () => Promise.reject(new EffectError('configuration', `"${id}" uses its caller's installation.`)),
    };
    return new Execution(host, delivery, { progress: {}, claims: [] });
}

function messageOfCaller(caller: Caller): Message {
    const headers = {
        // Read only on use: a login that never asks for the user is shared by all.
        get user(): string {
            return caller.install?.user ?? toText(caller.get('UserId'));
        },
    };
    return { body: '', headers };
}

function innerResult(verdict: Verdict, secrets: Secrets): InnerResult {
    const { outcome, reply } = verdict;
    const transient = verdict.result === 'repeat' || verdict.result === 'limit';
    const failed = { status: reply.status, value: null, body: null, transient };
    try {
        if (outcome !== 'ok' || transient) {
            const reason = verdict.reason().replace(/\.?$/, () => `${explanationIn(reply.body.value(), secrets)}.`);
            return { ...failed, outcome: outcome === 'ok' ? 'fail' : outcome, reason, retryAfter: delayOf(reply) };
        }
        return { ...failed, outcome, value: structureOf(verdict.value()), body: reply.body.value(), reason: undefined };
    } catch (error) {
        return { ...failed, outcome: 'fail', reason: `The reply cannot be used: ${messageOf(error)}` };
    }
}
