import { type Outcome, OUTCOMES, type StanzaDefinition } from '../config/effect';
import { count } from '../config/problems';
import { stringifyJson, toText } from '../language/json';
import { isRecord, type Value } from '../language/value';
import type { EffectDescription, NodeDescription } from '../runtime/description';

type Row = readonly string[];

/** A longer cell sticks out, so that one long id or URL does not push every other row apart. */
const WIDEST_COLUMN = 60;

function table(rows: readonly Row[], indent = ''): string {
    const cells = rows.map((row) => row.map((cell) => cell.replace(/[\s\p{Cc}]+/gu, ' ').trim()));
    const widths: number[] = [];
    for (const row of cells) {
        row.forEach(
            ({ length }, column) =>
                (widths[column] = Math.max(widths[column] ?? 0, length > WIDEST_COLUMN ? 0 : length)),
        );
    }
    const line = (row: Row): string =>
        row
            .map((cell, column) => (cell === '' && widths[column] === 0 ? '' : `${cell.padEnd(widths[column] ?? 0)}  `))
            .join('');
    return cells.map((row) => indent + line(row).trimEnd()).join('\n');
}

function kindOf({ kind, origin }: NodeDescription): string {
    return origin === 'effect' ? kind : origin === 'built-in' || kind === 'connector' ? origin : `${origin} ${kind}`;
}

export function listText(nodes: readonly NodeDescription[]): string {
    const rows = nodes.map((node) => [node.id, kindOf(node), node.calls?.id ?? '', node.description]);
    return table([['ID', 'KIND', 'CALLS', 'DESCRIPTION'], ...rows]);
}

/** `key value, key value`, for those that are set. */
function pairs(settings: object): string {
    const set = Object.entries(settings as Record<string, Value | undefined>).filter(
        ([, value]) => value !== undefined,
    );
    return set.map(([key, value]) => `${key} ${toText(value)}`).join(', ');
}

function parameterRow(parameter: EffectDescription['parameters'][number]): Row {
    const { name, type, mandatory, defaultValue, description = '', transform, ...rules } = parameter;
    const need =
        defaultValue === undefined || (mandatory && defaultValue === '')
            ? mandatory
                ? 'mandatory'
                : 'optional'
            : `default ${stringifyJson(defaultValue)}`;
    return [name, type, need, pairs({ ...rules, transform: transform?.transformer }), description];
}

function stanzaRow({
    status,
    match,
    continuation,
    result,
    transformer,
    expression,
    description = '',
}: StanzaDefinition): Row {
    const isRun = status.length > 2 && status.every((code, index) => code === Number(status[0]) + index);
    const statuses = isRun ? `${status[0] ?? ''}-${status.at(-1) ?? ''}` : status.join(', ') || 'any status';
    const outcome = [continuation ?? 'by status', result].filter(Boolean).join(', ');
    return [
        match ? `${statuses} if ${match}` : statuses,
        outcome,
        [transformer, expression].filter(Boolean).join(' '),
        description,
    ];
}

const UNROUTED: Readonly<Record<Outcome, string>> = {
    ok: 'on-ok, else every follower that no other outcome claims',
    fail: 'on-fail, else the trash',
    timeout: 'on-timeout, else as fail',
};

function routeRows({ kind, routes }: NodeDescription): Row[] {
    if (kind === 'batch')
        return [
            ['ok', 'each item to every follower'],
            ['fail, timeout', 'the trash'],
        ];
    return OUTCOMES.map((outcome) => [outcome, routes[outcome] ?? UNROUTED[outcome]]);
}

function valueText({ merges, into }: EffectDescription): string {
    if (merges) return 'is merged into the message';
    if (into === undefined) return 'becomes the body';
    return into === null ? 'is dropped; the input goes on' : `is stored in "${into}"`;
}

function behaviourRows(node: NodeDescription & EffectDescription): Row[] {
    const { phase, resendable, retry, rateLimit, split, paging, watermark, resume } = node;
    const { attempts, interval, ...backoff } = retry;
    const facts = {
        phase: {
            before: 'before: it only reads',
            after: `after: ${resendable ? 'it may be sent again' : 'it is never sent twice'}`,
            wait: 'wait',
        }[phase],
        value: valueText(node),
        retry:
            phase === 'wait'
                ? undefined
                : [`${count(attempts, 'attempt')}, the second after ${interval} s`, pairs(backoff)]
                      .filter(Boolean)
                      .join(', '),
        'rate limit':
            rateLimit &&
            `${rateLimit.amount} in ${rateLimit.seconds} s${rateLimit.key === undefined ? '' : `, shared as "${rateLimit.key}"`}`,
        split: split === '' ? 'the whole reply' : split,
        paging: paging && pairs(paging),
        watermark: watermark && (pairs(watermark) || 'the time the run began'),
        await: node.await,
        resume: resume && `through "${resume.node}" in the topology "${resume.topology}"`,
    };
    return Object.entries(facts).flatMap(([label, text]) => (text === undefined ? [] : [[label, text]]));
}

function effectSections(node: NodeDescription & EffectDescription): [string, Row[]][] {
    const { id, arguments: written, authentication } = node.calls;
    const { application } = node;
    const settings = Object.entries({ ...(isRecord(written) ? written : {}), authentication, application });
    return [
        [`Calls ${id}`, settings.flatMap(([key, value]) => (value === undefined ? [] : [[key, toText(value)]]))],
        ['Parameters', node.parameters.length === 0 ? [['none']] : node.parameters.map(parameterRow)],
        ['Outcomes', [...node.outputs.map(stanzaRow), ['anything else', 'timeout for 408 and 504, else fail']]],
        ['Routes', routeRows(node)],
        ['Behaviour', behaviourRows(node)],
    ];
}

export function descriptionText(node: NodeDescription): string {
    const { id, description, effect, source, callback, pipelines } = node;
    const sections = node.calls === undefined ? [] : effectSections(node as NodeDescription & EffectDescription);
    for (const pipeline of pipelines) {
        sections.push([
            `Pipeline ${pipeline.id}`,
            pipeline.processes.map((process) => [
                process.name,
                `on ${process.on.join(', ')}`,
                process.description ?? '',
            ]),
        ]);
    }
    const identity = [kindOf(node) + (effect !== undefined && effect !== id ? ` of ${effect}` : ''), source]
        .filter(Boolean)
        .join(', ');
    const parts = [
        `${id} (${identity})\n${description}`.trimEnd(),
        ...sections.map(([title, rows]) => `${title}\n${table(rows, '  ')}`.trimEnd()),
    ];
    if (callback !== undefined) {
        const lines = [
            `  ${callback.method} ${callback.url}`,
            table(Object.entries(callback.fields), '    '),
            `  ${callback.curl}`,
        ];
        parts.push(['Callback', ...lines.filter(Boolean)].join('\n'));
    }
    return parts.join('\n\n');
}
