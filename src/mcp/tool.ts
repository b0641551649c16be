import type { Tool as Listing } from '@modelcontextprotocol/sdk/types.js';
import { EffectError } from '../base/errors';
import { suggest } from '../base/suggest';
import { describeNode } from '../describing/description';
import { stringifyJson } from '../language/json';
import { isRecord, type Value, type ValueRecord } from '../language/value';
import type { Runtime } from '../loading/load';
import type { ConfiguredNode, NodeSummary } from '../loading/summary';
import { canonicalJson } from '../runtime/memory/keys';
import { toolNames } from './names';
import { type Field, fieldsOf } from './schema';

const REQUEST_ID = 'requestId';
const MAX_REQUEST_ID = 200;

const REQUEST_ID_FIELD: Field = {
    isRequired: true,
    schema: {
        type: 'string',
        minLength: 1,
        maxLength: MAX_REQUEST_ID,
        description:
            'An id that you make up for this write, such as a UUID. One id gives one write: if you get no answer, call again with the same id and arguments. Use a new id only for another write.',
    },
};
const CURSOR_FIELD: Field = {
    isRequired: false,
    schema: { type: 'string', description: 'The nextCursor of the page before. Leave it out for the first page.' },
};
const TEXT_FIELD: Field = { isRequired: true, schema: { type: 'string' } };

/** A call's arguments, checked. */
export interface Given {
    /** The message for the node. */
    readonly body: string;
    /** The same for equal arguments in any order. Empty where neither an id nor a cursor is kept to them. */
    readonly canonical: string;
    readonly requestId: string | undefined;
    readonly cursor: string | undefined;
}

/** JSON-RPC's parser has rounded such a number, and an id that is nearly right names another record. */
function isRounded(value: Value, depth: number): boolean {
    if (typeof value === 'number') return Number.isInteger(value) && !Number.isSafeInteger(value);
    if (!Array.isArray(value) && !isRecord(value)) return false;
    if (depth === 0) throw new EffectError('input', 'The arguments are nested too deeply (MAX_NESTING).');
    return (Array.isArray(value) ? value : Object.values(value)).some((inner) => isRounded(inner, depth - 1));
}

/** A node, as an agent sees it. */
export class Tool {
    public readonly listing: Listing;
    public readonly node: NodeSummary;
    /** It changes something, if only the store. */
    public readonly writes: boolean;
    private readonly takesText: boolean;
    /** The node's own arguments. */
    private readonly fields: ReadonlyMap<string, Field>;
    /** Whether the node, or a process, may read a field that is no parameter. */
    private readonly isOpen: boolean;
    private readonly cursorName: string | undefined;
    private readonly nesting: number;

    public constructor(runtime: Runtime, { summary, node }: ConfiguredNode, name: string) {
        const { parameters = [], pipelines, description } = describeNode(runtime, summary.id);
        const { effect, placement } = node;
        this.node = summary;
        this.nesting = runtime.host.settings.limits.nesting;
        this.writes = node.writes || effect.operation.remembers === true;
        this.takesText = effect.definition.input === 'text';
        this.fields = this.takesText ? new Map([['text', TEXT_FIELD]]) : fieldsOf(parameters);
        this.isOpen = !this.takesText && (effect.readsBody || placement.bindings.size > 0 || pipelines.length > 0);
        this.cursorName = summary.kind !== 'batch' ? undefined : this.fields.has('cursor') ? 'pageCursor' : 'cursor';

        const all = new Map(this.fields);
        if (this.cursorName !== undefined) all.set(this.cursorName, CURSOR_FIELD);
        if (this.writes) all.set(REQUEST_ID, REQUEST_ID_FIELD);
        this.listing = {
            name,
            title: summary.id,
            description: description || `Runs ${summary.id}.`,
            inputSchema: {
                type: 'object',
                properties: Object.fromEntries(Array.from(all, ([field, { schema }]) => [field, schema])),
                required: [...all].filter(([, { isRequired }]) => isRequired).map(([field]) => field),
                additionalProperties: this.isOpen,
            },
            annotations: { readOnlyHint: !this.writes, destructiveHint: this.writes, idempotentHint: true },
        };
    }

    /** Throws an `EffectError`. The node checks its parameters itself, as it does for any message. */
    public read(args: ValueRecord): Given {
        const { fields, cursorName } = this;
        const entries = Object.entries(args).filter(
            ([name]) => name !== cursorName && (name !== REQUEST_ID || fields.has(name)),
        );
        for (const [name, value] of entries) {
            // A write would otherwise go out without an optional value whose name is misspelt.
            if (!this.isOpen && !fields.has(name))
                throw new EffectError('input', `There is no argument "${name}".${suggest(name, fields.keys())}`);
            if (isRounded(value, this.nesting))
                throw new EffectError('input', `"${name}" has a number that is too long for JSON. Send it as text.`);
        }
        const message = Object.fromEntries(entries);
        return {
            body: this.takesText ? textIn(args, 'text') : stringifyJson(message),
            canonical: this.writes || cursorName !== undefined ? canonicalJson(message) : '',
            requestId: this.writes ? requestIdIn(args) : undefined,
            cursor: cursorName !== undefined && args[cursorName] ? textIn(args, cursorName) : undefined,
        };
    }
}

function textIn(args: ValueRecord, name: string): string {
    const value = args[name];
    if (typeof value === 'string') return value;
    throw new EffectError('input', `The argument "${name}" must be a text.`);
}

function requestIdIn({ [REQUEST_ID]: id }: ValueRecord): string {
    if (typeof id === 'string' && id.trim() !== '' && id.length <= MAX_REQUEST_ID) return id;
    throw new EffectError(
        'input',
        `This tool writes, so it needs "${REQUEST_ID}": a text of 1 to ${MAX_REQUEST_ID} characters that you make up for this write. Nothing was sent.`,
    );
}

export function toolsOf(runtime: Runtime): Map<string, Tool> {
    const names = toolNames(runtime.tools.map(({ summary }) => summary.id));
    return new Map(
        runtime.tools.map((configured) => {
            const name = names.get(configured.summary.id) as string;
            return [name, new Tool(runtime, configured, name)];
        }),
    );
}
