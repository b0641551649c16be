import { hasCode } from '../base/errors';
import { OUTCOMES, type StanzaDefinition } from '../config/effect';
import { count } from '../config/problems';
import { stringifyJson, toText } from '../language/json';
import type { Value } from '../language/value';
import { describeNode, type EffectDescription, type NodeDescription } from '../runtime/description';
import type { Runtime } from '../runtime/load';
import type { NodeSummary } from '../runtime/summary';
import { notFound, type Routes } from './api';
import type { EffectView, NodeRow, NodeView, Pair, ParameterView, StanzaView } from './views';

const PHASES = {
    before: 'before: it only reads',
    after: 'after: it changes something',
    wait: 'wait: it waits for a callback',
};
const UNROUTED = {
    ok: 'a follower named on-ok, else each follower that no other outcome claims',
    fail: 'a follower named on-fail, else the trash',
    timeout: 'a follower named on-timeout, else the route of fail',
};

function rowOf({ nodes }: Runtime, { id, kind, origin, description, callback }: NodeSummary): NodeRow {
    const shown = callback !== undefined ? 'wait' : kind === 'batch' ? kind : origin;
    return { id, kind: shown, description, calls: nodes.get(id)?.node.effect.core.id ?? '' };
}

function settingsText(settings: object): string {
    const entries = Object.entries(settings as Record<string, Value | undefined>);
    return entries.flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${toText(value)}`)).join(', ');
}

function parameterView(parameter: EffectDescription['parameters'][number]): ParameterView {
    const { name, type, mandatory, description = '', defaultValue, from, values, transform, ...rules } = parameter;
    const hasDefault = defaultValue !== undefined && !(mandatory && defaultValue === '');
    return {
        name,
        type,
        mandatory: mandatory && !hasDefault,
        description,
        fallback: hasDefault ? stringifyJson(defaultValue) : undefined,
        binding: from,
        values: values?.map((value) => stringifyJson(value)),
        rules: settingsText({ ...rules, transform: transform?.transformer }),
    };
}

function stanzaView(stanza: StanzaDefinition): StanzaView {
    const { status, match, continuation = 'by status', result, transformer, expression, description = '' } = stanza;
    return {
        when: (status.join(', ') || 'any status') + (match ? ` if ${match}` : ''),
        outcome: result === undefined ? continuation : `${continuation}, ${result}`,
        value: [transformer, expression].filter(Boolean).join(' '),
        description,
    };
}

function factsOf(node: NodeDescription & EffectDescription): Pair[] {
    const { phase, retry, into, rateLimit, resume, calls } = node;
    const stored = into === null ? 'dropped; the input goes on' : into && `stored in "${into}"`;
    const facts = {
        Effect: node.effect === node.id ? undefined : node.effect,
        Calls: [calls.id, calls.target].filter(Boolean).join(' '),
        Phase:
            PHASES[phase] +
            (phase !== 'after' ? '' : node.resendable ? ', and may be sent again' : ', and is never sent twice'),
        Authentication: calls.authentication,
        Application: node.application,
        Value: node.merges ? 'merged into the message' : stored,
        Retry: phase === 'wait' ? undefined : `${count(retry.attempts, 'attempt')}, first pause ${retry.interval} s`,
        'Rate limit': rateLimit && `${rateLimit.amount} in ${rateLimit.seconds} s`,
        Split: node.split === '' ? 'the whole reply' : node.split,
        Paging: node.paging && settingsText(node.paging),
        Awaits: node.await,
        Resumes: resume && `through "${resume.node}" in the topology "${resume.topology}"`,
    };
    return Object.entries(facts).filter((fact): fact is [string, string] => fact[1] !== undefined);
}

function effectView(runtime: Runtime, node: NodeDescription & EffectDescription): EffectView {
    const written = stringifyJson(node.calls.arguments);
    const parameters = node.parameters.map(parameterView);
    const batchRoutes: Pair[] = [
        ['ok', 'each item to every follower'],
        ['fail, timeout', 'the trash'],
    ];
    return {
        source: node.source,
        phase: node.phase,
        takesText: runtime.nodes.get(node.id)?.node.effect.definition.input === 'text',
        readsBody:
            parameters.some(({ binding }) => binding !== undefined) || /\$\([^)]*\b(?:this|rest|input)\b/.test(written),
        application: node.application,
        facts: factsOf(node),
        arguments: written,
        parameters,
        stanzas: node.outputs.map(stanzaView),
        routes:
            node.kind === 'batch'
                ? batchRoutes
                : OUTCOMES.map((outcome) => [outcome, node.routes[outcome] ?? UNROUTED[outcome]]),
    };
}

function nodeView(runtime: Runtime, id: string): NodeView {
    const node = describeNode(runtime, id);
    const { callback } = node;
    return {
        ...rowOf(runtime, node),
        effect: node.calls && effectView(runtime, node as NodeDescription & EffectDescription),
        callback: callback && { ...callback, fields: Object.entries(callback.fields) },
        pipelines: node.pipelines.map((pipeline) => ({
            id: pipeline.id,
            processes: pipeline.processes.map(({ name, on, description }) => [
                name,
                `on ${on.join(', ')}${description ? `: ${description}` : ''}`,
            ]),
        })),
    };
}

export function catalogueRoutes(runtime: () => Runtime): Routes {
    return {
        'GET nodes': (): NodeRow[] => {
            const current = runtime();
            const rows = Array.from(current.summaries.values(), (summary) => rowOf(current, summary));
            const rank = ({ kind }: NodeRow): number => Number(kind === 'built-in');
            return rows.sort((left, right) => rank(left) - rank(right) || (left.id < right.id ? -1 : 1));
        },
        'GET nodes/:id': ({ id }) => {
            try {
                return nodeView(runtime(), id);
            } catch (error) {
                if (hasCode(error, 'input')) notFound(error.message);
                throw error;
            }
        },
    };
}
