import type { Authenticate } from '../auth/define';
import { type EffectDefinition, effectSchema, sendsIdempotencyKey } from '../config/effect';
import { ROUTE_KEYS } from '../config/names';
import type { Entry, Named } from '../config/sections';
import type { Site } from '../config/site';
import { builtInEffects } from '../effects';
import type { CoreEffectDefinition, Operation } from '../effects/define';
import type { ReceivingOperation } from '../effects/receive/receiver';
import { Parts } from '../language/parts';
import { recording, watching } from '../language/recording';
import { type Names, namesOf } from '../language/scope';
import type { Host } from '../runtime/host';
import { runJob } from '../runtime/jobs/job';
import { compileMemory } from '../runtime/memory';
import { CASE_NAMES, hasUser, INLINE_NAMES, REPLY_NAMES, SPECIAL_NAMES } from '../runtime/running/call';
import type { Effect } from '../runtime/running/effect';
import type { Parameter } from '../runtime/running/parameters';
import { asOneRequest, performer } from '../runtime/running/perform';
import { type Api, argumentsOf, stanzasOf, withApiDefaults, withLiftedKeys } from './api-defaults';
import type { Callees } from './callees';
import { ownEffects } from './core-effects';
import { compileForm, formOf } from './effect-forms';
import { compileList, listNames } from './list';
import { ListClock } from './list-clock';
import { performOffline } from './offline';
import { compileCheck, compileParameter } from './parameters';
import { compileReconcile } from './reconcile';
import { DCR_PREFIX, type Registry } from './registry';
import { compileStanza } from './stanzas';
import { withNames } from './steps';

/** What compiling one effect needs from the rest of the configuration. */
export interface Surroundings {
    readonly host: Host;
    readonly registry: Registry;
    readonly apis: Named<Api | undefined>;
    readonly authenticator: (name: string, site: Site) => Authenticate | undefined;
    /** The application's own spelling, and the names of its settings; empty when they are not known at load. */
    application(name: string, site: Site): { id: string; settings: readonly string[] };
}

/** Declaring one of these changes nothing: their values never come from a message. */
const FIXED_NAMES = new Set(['this', 'effect', ...Object.values(ROUTE_KEYS)].map((name) => name.toLowerCase()));

const BODY_NAMES = ['this', 'input', 'rest'];
const GIVEN_NAMES = [...SPECIAL_NAMES, 'input'];
const WITH_SETTINGS = [...GIVEN_NAMES, 'settings'];
const HEADER_NAMES = [...CASE_NAMES, 'error'];

/** Where an effect stands, when it is no plain node. */
interface Standing {
    /** Without them it must have "implementation", and no "reconcile". */
    readonly callees?: Callees;
    /** It is written in the place of a step. Its site then has the names of the job. */
    readonly isInline?: boolean;
    /** It is a token's effect. */
    readonly inheritsInstall?: boolean;
}

/** Undefined when mistakes, all reported, leave nothing to run. */
export function compileEffect(entry: Entry, around: Surroundings, standing: Standing = {}): Effect | undefined {
    const { id, raw, site } = entry;
    const { callees, isInline = false, inheritsInstall = false } = standing;
    const { host, registry } = around;
    const written = site.read(effectSchema, withLiftedKeys(raw));
    const form = written && formOf(written, site);
    if (written === undefined || form === undefined) return undefined;
    const api = written.api === undefined ? undefined : around.apis.find(written.api, site.at('api'));
    const definition = withApiDefaults(written, api);
    const { implementation } = definition;
    const named =
        implementation &&
        registry.coreEffects.find(implementation.id.replace(DCR_PREFIX, ''), site.at('implementation', 'id'));

    const applicationSite = written.application === undefined && api ? api.site : site;
    const application =
        definition.application === undefined
            ? undefined
            : around.application(definition.application, applicationSite.at('application'));
    const settings = application?.settings ?? (inheritsInstall ? [] : undefined);
    const specials = settings ? WITH_SETTINGS : GIVEN_NAMES;
    const bodyParts = new Parts();
    const namesWith = (names: string[]): Names => {
        const own = namesOf(names.concat(specials), settings && { settings });
        // In a stanza, `this` is the reply.
        if (!isInline)
            return watching(
                own,
                (name, path) => BODY_NAMES.includes(name) && !names.includes(name) && bodyParts.add(path),
            );
        const kept = specials.filter((name) => INLINE_NAMES.includes(name));
        return { ...own, ...withNames(site.names, [...names, ...kept]) };
    };

    const ofDefaults = new Set<string | undefined>();
    const defaultSite = site.withNames(recording(namesWith([]), ofDefaults));
    const parameters = compileParameters(definition, defaultSite, registry, settings !== undefined);
    const declared = parameters.map((parameter) => parameter.definition.name);
    const checks = (definition.checks ?? []).map((check, index) =>
        compileCheck(check, site.at('checks', index).withNames(recording(namesWith(declared), ofDefaults))),
    );
    const own = [...declared, ...listNames(definition)];
    if (definition.await !== undefined) own.push('callbackUrl');
    const replyNames = namesWith([...REPLY_NAMES, ...own]);
    const ofStanzas = new Set<string | undefined>();
    const stanzaNames = recording(replyNames, ofStanzas);
    const stanzas = stanzasOf(definition, site, api).map(([stanza, place]) =>
        compileStanza(stanza, place.withNames(stanzaNames), registry),
    );

    const after = definition.retry?.after;
    const retrySite = (written.retry?.after === undefined && api ? api.site : site).at('retry', 'after');
    const retryAfter = after === undefined ? undefined : retrySite.withNames(replyNames).expression(after);

    const authenticationSite =
        written.implementation?.authentication === undefined && api ? api.site : site.at('implementation');
    const authentication = implementation?.authentication;
    const authenticate =
        authentication === undefined
            ? undefined
            : around.authenticator(authentication, authenticationSite.at('authentication'));
    const used = new Set<string | undefined>();
    const ownNames = namesWith(own);
    const ownSite = site.withNames(recording(ownNames, used));
    const composed = form === 'implementation' ? undefined : compileForm(form, entry, definition, ownSite, callees);
    const core = named ?? composed?.core;
    if (core === undefined || (written.api !== undefined && api === undefined)) return undefined;
    if (authentication !== undefined && core.authenticates !== true) {
        authenticationSite.at('authentication').warn(`${core.id} takes no "authentication".`, 'key');
    }

    const { streams } = core;
    const clock = definition.split !== undefined || streams ? new ListClock() : undefined;
    const timed = (place: Site): Site => clock?.inTemplatesOf(place) ?? place;
    const argumentSite = timed(ownSite.at('implementation', 'arguments'));
    const merged = argumentsOf(definition, api, argumentSite);
    const options = argumentSite.read(core.arguments, merged);
    if (options === undefined) return undefined;
    const created = argumentSite.attempt(() =>
        core.create(options, {
            id,
            site: argumentSite,
            parameters: parameters.map((parameter) => parameter.definition),
            authenticate: authenticate && asOneRequest(authenticate),
            authenticator: around.authenticator,
            allowedHosts: definition.allowedHosts ?? [],
            idempotencyHeader: definition.idempotencyHeader,
            idempotencyParameter: definition.idempotencyParameter,
            watermark: definition.watermark,
            // Last, since adding to a spread copy gives each one a hidden class of its own.
            ...host,
        }),
    );
    const ofOthers = new Set<string | undefined>();
    const list = compileList({
        definition,
        site: timed(site.withNames(recording(replyNames, ofOthers))),
        used,
        request: merged,
        stanzas,
        host,
        streams,
        outer: isInline ? site.names.list().filter((name) => !own.includes(name) && !specials.includes(name)) : [],
    });
    // In the key of a watermark, `this` is the message.
    if (isInline && ofOthers.has('this')) site.names.resolve('this');
    if (created === undefined) return undefined;

    const operation = typeof created === 'function' ? { perform: created } : created;
    const phase = core.phase === 'wait' ? 'wait' : (definition.phase ?? core.phase);
    // Only an effect that speaks HTTP can carry the header that makes resending safe.
    const hasKey = sendsIdempotencyKey(definition) && core.authenticates === true;
    if (hasKey && definition.idempotencyParameter !== undefined && !core.id.startsWith('Http.'))
        site.at('idempotencyParameter').error(`${core.id} cannot send "idempotencyParameter".`, 'key');
    const resendable = phase === 'before' || (definition.idempotent ?? core.idempotent ?? core.recovers ?? hasKey);
    const perform = performerOf(id, core, operation, host);
    const plan = composed?.plan;
    const isCalledBack = phase === 'wait' || (operation as ReceivingOperation).receiver !== undefined;
    const waits = isCalledBack || definition.await !== undefined || (plan?.waiting.length ?? 0) > 0;
    if (plan !== undefined && waits && list !== undefined)
        site.at('split').error('A job that waits cannot split. Split in the next node.', 'key');
    const steps = plan?.called.map((node) => node.effect) ?? [];
    const isPersonal =
        authenticate?.isPersonal ?? steps.some((step) => step.isPersonal === true || step.application !== undefined);
    const passed = composed?.passed.filter((name) => !own.includes(name)) ?? [];
    const effect: Effect = {
        id,
        site,
        definition,
        core,
        arguments: merged,
        uses: used,
        phase,
        resendable,
        waits,
        readsBody: false,
        isInline,
        application: application?.id ?? authenticate?.application,
        isPersonal,
        readsUser: hasUser(used) || hasUser(ofDefaults),
        headerNames: HEADER_NAMES.filter(
            (name) => used.has(name) || ofStanzas.has(name) || ofDefaults.has(name) || ofOthers.has(name),
        ),
        parameters: [...parameters, ...passed.map(passedParameter)].map((each) => clock?.inParameter(each) ?? each),
        checks,
        stanzas,
        targets: targetsOf(operation, stanzas),
        retryAfter,
        list,
        job: plan && ((call): ReturnType<typeof runJob> => runJob(plan, call)),
        operation,
        perform,
    };
    // A stanza's `this` is the reply.
    const reads = new Set([...used, ...[...ofStanzas].filter((name) => name !== 'this')]);
    const otherSite = site.withNames(recording(ownNames, ofOthers));
    const memory = compileMemory(effect, otherSite, reads);
    const reconcile = compileReconcile(effect, otherSite, callees);
    const isCode = named !== undefined && !ownEffects.includes(named);
    // Code in the place of a step may read any of the job's message.
    if (isInline && isCode) site.names.resolve('input');
    const isOpaque = waits || operation.yieldsMessage === true || isCode || definition.input === 'text';
    const readsBody =
        isOpaque || BODY_NAMES.some((name) => reads.has(name) || ofDefaults.has(name) || ofOthers.has(name));
    // A step written in place has its job's message.
    const isKnown = !isOpaque && !list && steps.every((step) => !step.isInline || step.bodyParts);
    return Object.assign(effect, { memory, reconcile, readsBody, bodyParts: isKnown ? bodyParts : undefined });
}

function targetsOf(operation: Operation, stanzas: Effect['stanzas']): string[] {
    const targets = new Set(operation.targets);
    for (const { definition } of stanzas) if (definition.to !== undefined) targets.add(definition.to);
    return [...targets];
}

/** A parameter of a step's effect that the job hands on from its own message. */
function passedParameter(name: string): Parameter {
    const definition = { name, mandatory: false, type: 'any' } as const;
    return { definition, readDefault: undefined, rules: [], transform: undefined };
}

function compileParameters(
    definition: EffectDefinition,
    site: Site,
    registry: Registry,
    hasSettings: boolean,
): Parameter[] {
    const taken = listNames(definition);
    const seen = new Set<string>();
    const parameters: Parameter[] = [];
    definition.parameters.forEach((parameter, index) => {
        const { name } = parameter;
        const place = site.at('parameters', index);
        if (seen.size === seen.add(name).size) place.error(`The parameter "${name}" is declared twice.`);
        if (taken.includes(name) || (hasSettings && name === 'settings'))
            place.error(`$(${name}) is already given to this effect. Choose another name for the parameter.`);
        if (!FIXED_NAMES.has(name.toLowerCase())) parameters.push(compileParameter(parameter, place, registry));
    });
    return parameters;
}

function performerOf(
    id: string,
    core: CoreEffectDefinition,
    operation: Operation,
    { standIn }: Host,
): Effect['perform'] {
    const perform = standIn === undefined ? operation.perform : performOffline(id, operation, standIn);
    return performer(perform, operation.usesOnlySend === true || builtInEffects.includes(core), core.recovers);
}
