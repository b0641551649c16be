export const NODE_TYPES = ['start', 'webhook', 'cron', 'connector', 'batch', 'custom', 'user'] as const;
export type NodeType = (typeof NODE_TYPES)[number];

/** Attributes that only a `.tplg` file holds, without their `pipes:` prefix. */
export const SETTING_NAMES = [
    'cronTime',
    'cronParams',
    'rabbitPrefetch',
    'repeaterEnabled',
    'repeaterHops',
    'repeaterInterval',
    'limiterInterval',
    'limiterValue',
    'timeout',
    'bridgeHost',
] as const;
export type NodeSettings = Readonly<Partial<Record<(typeof SETTING_NAMES)[number], string>>>;

export interface Place {
    readonly file: string;
    readonly line: number;
    readonly column: number;
}

export interface Point {
    readonly x: number;
    readonly y: number;
}

export interface TopologyNode {
    readonly id: string;
    /** For a connector, batch or custom node, this is also its name in the worker. */
    readonly name: string;
    readonly type: NodeType;
    /** The name under which the worker is registered. */
    readonly worker?: string;
    /** The worker's `host:port`, by which a `.tplg` file finds it. */
    readonly workerUrl?: string;
    readonly application?: string;
    readonly settings?: NodeSettings;
    /** The centre of its shape. */
    readonly position?: Point;
    readonly place: Place;
}

export interface Edge {
    readonly from: string;
    readonly to: string;
    readonly place: Place;
}

export interface Topology {
    /** The lower-case slug by which Orchesty knows it. */
    readonly name: string;
    readonly file: string;
    readonly nodes: readonly TopologyNode[];
    readonly edges: readonly Edge[];
    /** The text of each note on the diagram. */
    readonly notes?: readonly string[];
}

export const DEFAULT_WORKER = 'worker';

/** Whether a run can begin here. */
export function isEntry({ type }: { type: NodeType }): boolean {
    return type === 'start' || type === 'webhook' || type === 'cron';
}

/** Whether the bridge calls a worker for it. */
export function isAction({ type }: { type: NodeType }): boolean {
    return type === 'connector' || type === 'batch' || type === 'custom';
}

/** What the admin makes of a topology's name. */
export function slug(name: string): string {
    const plain = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
    return (plain.match(/[a-z0-9]+/g) ?? []).join('-');
}
