import { EffectError } from '../base/errors';
import { Secrets } from '../base/secrets';
import { suggest } from '../base/suggest';
import type { EffectDefinition, RateLimitDefinition, RetryDefinition, StanzaDefinition } from '../config/effect';
import { findKey } from '../config/normalise';
import type { PagingDefinition, WatermarkDefinition } from '../config/paging';
import type { ParameterDefinition } from '../config/parameter';
import type { ProcessEventName } from '../config/pipeline';
import type { CallDefinition, StepDefinition } from '../config/steps';
import type { Phase } from '../effects/define';
import { toText } from '../language/json';
import { isRecord, type Value } from '../language/value';
import type { Runtime } from '../loading/load';
import type { NodeSummary } from '../loading/summary';
import { type Callee, planOf, type Sequence } from '../runtime/jobs/plan';
import { learnWrittenCredentials, redact } from '../runtime/redact';
import type { EffectNode } from '../runtime/running/node';
import { attemptsOf, secondsBeforeRepeat } from '../runtime/running/repeats';
import { writtenValues } from './written';

export interface PipelineDescription {
    readonly id: string;
    readonly processes: readonly {
        readonly name: string;
        readonly description?: string;
        readonly on: readonly ProcessEventName[];
    }[];
}

/** What only an effect or activity has. */
export interface EffectDescription extends Pick<
    EffectDefinition,
    'cache' | 'once' | 'changedOnly' | 'map' | 'switch' | 'value' | 'reconcile'
> {
    readonly effect: string;
    /** `file:line` */
    readonly source: string;
    readonly calls: {
        readonly id: string;
        /** The one argument that says most: the URL, query, file or recipient. */
        readonly target?: string;
        /** As written, with the defaults of its API. */
        readonly arguments: Value;
        readonly authentication?: string;
    };
    readonly phase: Phase;
    /** Whether sending it again does no harm. */
    readonly resendable: boolean;
    /** Whether an attempt first finds out what the earlier ones did. */
    readonly recovers?: boolean;
    /** `from` is an activity's template for the value. */
    readonly parameters: readonly (ParameterDefinition & { readonly from?: string })[];
    readonly outputs: readonly StanzaDefinition[];
    /** The field that receives the value; null keeps the input, and without it the value becomes the body. */
    readonly into?: string | null;
    /** True when what comes back is merged into the message, as for a wait or `WebApi`. */
    readonly merges: boolean;
    readonly retry: RetryDefinition & { readonly attempts: number; readonly interval: number };
    readonly rateLimit?: RateLimitDefinition;
    readonly split?: string;
    readonly paging?: PagingDefinition;
    readonly watermark?: WatermarkDefinition;
    readonly await?: string;
    readonly steps?: readonly StepDescription[];
}

/** An effect as a step or an undo calls it. */
export interface CallDescription {
    /** The id of the effect, or the core effect and target of one that is written in place. */
    readonly calls: string;
    readonly phase: Phase;
    readonly parameters?: Value;
}

export interface StepDescription
    extends
        Partial<CallDescription>,
        Pick<
            StepDefinition,
            | 'id'
            | 'description'
            | 'value'
            | 'when'
            | 'forEach'
            | 'concurrency'
            | 'until'
            | 'every'
            | 'deadline'
            | 'onFail'
        > {
    readonly steps?: readonly StepDescription[];
    readonly undo?: CallDescription;
}

/** A node as plain data with nothing secret in it. Write it with `stringifyJson`, which keeps long numbers. */
export interface NodeDescription extends NodeSummary, Partial<EffectDescription> {
    readonly pipelines: readonly PipelineDescription[];
}

const TARGET_ARGUMENTS = ['url', 'query', 'file', 'to', 'app', 'topology', 'name'];

/** Throws an `EffectError` of code `input`, with a suggestion. */
export function findNode({ summaries }: Pick<Runtime, 'summaries'>, id: string): NodeSummary {
    const summary = summaries.get(id);
    if (summary !== undefined) return summary;
    throw new EffectError('input', `There is no node "${id}".${suggest(id, summaries.keys())}`);
}

function targetOf(written: Value): string | undefined {
    if (!isRecord(written)) return undefined;
    const key = TARGET_ARGUMENTS.map((name) => findKey(written, name)).find((found) => found !== undefined);
    return key === undefined ? undefined : toText(written[key]).replace(/\s+/g, ' ').trim();
}

function describeSteps(written: readonly StepDefinition[], { steps }: Sequence, secrets: Secrets): StepDescription[] {
    const call = ({ node }: Callee, { parameters }: CallDefinition): CallDescription => {
        const { id, isInline, phase } = node.effect;
        const own = isInline ? describeEffect(node, secrets).calls : undefined;
        const calls = own === undefined ? id : [own.id, own.target].filter(Boolean).join(' ');
        return { calls, phase, parameters: parameters as Value | undefined };
    };
    return steps.map(({ id, action, undo }, index) => {
        const step = written[index] as StepDefinition;
        const { description, value, when, forEach, concurrency, until, every, deadline, onFail } = step;
        return {
            ...{ id, description, value, when, forEach, concurrency, until, every, deadline, onFail },
            ...(action.kind === 'call' && call(action.callee, step)),
            steps: action.kind === 'steps' ? describeSteps(step.steps ?? [], action, secrets) : undefined,
            undo: undo && step.undo && call(undo, step.undo),
        };
    });
}

function describeEffect({ effect, placement }: EffectNode, hostSecrets: Secrets): EffectDescription {
    const { definition, core, phase, resendable } = effect;
    const { retry, rateLimit, split, paging, watermark, implementation } = definition;
    const plan = planOf(effect);
    const { file, line } = placement.site.place;
    const written = writtenValues(effect);
    const own = new Secrets();
    learnWrittenCredentials(written, own);
    const hidden = (value: Value): Value => redact(redact(value, own), hostSecrets);
    const named = (name: string, value: Value | undefined): Value | undefined =>
        value === undefined ? undefined : Object.values(hidden({ [name]: value }) as Record<string, Value>)[0];
    const shown = hidden(written.arguments);
    const job = {
        steps: plan && describeSteps(definition.steps ?? [], plan, hostSecrets),
        value: definition.value,
        map: definition.map,
        switch: definition.switch,
        reconcile: definition.reconcile,
    };
    return {
        effect: effect.id,
        source: `${file}:${line}`,
        calls: {
            id: core.id,
            target: targetOf(shown),
            arguments: shown,
            authentication: implementation?.authentication,
        },
        phase,
        resendable,
        recovers: core.recovers,
        parameters: effect.parameters.map(({ definition: parameter }) => ({
            ...parameter,
            defaultValue: named(parameter.name, parameter.defaultValue),
            from: named(parameter.name, placement.bindings.get(parameter.name)?.source) as string | undefined,
        })),
        outputs: effect.stanzas.map((stanza) => hidden(stanza.definition) as StanzaDefinition),
        into: placement.into,
        merges: effect.operation.yieldsMessage === true || definition.await !== undefined,
        retry: { ...retry, attempts: attemptsOf(retry), interval: secondsBeforeRepeat(retry, 1) },
        rateLimit,
        split,
        paging,
        watermark,
        cache: definition.cache,
        once: definition.once,
        changedOnly: definition.changedOnly,
        await: definition.await,
        ...(hidden(job as unknown as Value) as unknown as typeof job),
    };
}

/** Throws as `findNode` does. */
export function describeNode(runtime: Runtime, id: string): NodeDescription {
    const summary = findNode(runtime, id);
    const { secrets } = runtime.host;
    const node = summary.trigger ? undefined : runtime.nodes.get(id)?.node;
    const pipelines = (runtime.pipelines.around(id)?.pipelines ?? []).map((pipeline) => ({
        id: pipeline.id,
        processes: pipeline.processes.map(({ name, description, on }) => ({ name, description, on })),
    }));
    return { ...summary, ...(node && describeEffect(node, secrets)), pipelines };
}
