import type { Operation } from '../../effects/define';
import type { Parts } from '../../language/parts';
import type { Reader } from '../../language/scope';
import type { Effect } from '../running/effect';
import type { EffectNode } from '../running/node';
import type { Handler } from '../steps/execution';

/** An effect as a step calls it. */
export interface Callee {
    readonly node: EffectNode;
    /** What the step gives for the effect's parameters, and under `this` for its whole message. */
    readonly bindings: ReadonlyMap<string, Reader>;
    /** All that it needs of the message, where this is known. */
    readonly bodyParts?: () => Parts | undefined;
    /** For an effect written in place: the names of the job that it reads, and its placeholders. */
    readonly inline?: { readonly names: Parts; readonly placeholders: readonly Reader[] };
    /** For an undo, whose message is stored: the bindings that may give a secret, and the names that they need. */
    readonly late?: { readonly bindings: ReadonlyMap<string, Reader>; readonly names: Parts };
}

export type Action =
    | { readonly kind: 'call'; readonly callee: Callee }
    | { readonly kind: 'value'; readonly read: Reader }
    | ({ readonly kind: 'steps' } & Sequence);

export interface Sequence {
    readonly steps: readonly Step[];
    /** Default: the last step's value. */
    readonly value: Reader | undefined;
}

export interface Loop {
    readonly list: Reader;
    readonly concurrency: number;
    /** Whether `when` reads the item, and so is asked for each. */
    readonly filters: boolean;
    /** The names that `list` reads. */
    readonly reads: readonly string[];
}

export interface Poll {
    readonly until: Reader;
    readonly everySeconds: number;
    readonly deadlineSeconds: number;
}

/** A step, compiled. */
export interface Step {
    readonly id: string;
    /** Its id after those of the steps around it. */
    readonly path: string;
    readonly action: Action;
    readonly when: Reader | undefined;
    readonly loop: Loop | undefined;
    readonly poll: Poll | undefined;
    readonly continues: boolean;
    readonly undo: Callee | undefined;
    /** It calls an effect, so that running it again might give another value. */
    readonly calls: boolean;
    /** It writes, waits or has a watermark, so that it must not run again. */
    readonly records: boolean;
    /** The names around it that it reads, apart from its undo. */
    readonly reads: readonly string[];
    /** Whether anything reads its value. A loop keeps no values that nothing reads. */
    isRead: boolean;
}

/** The `steps` of an effect, compiled. */
export interface Plan extends Sequence {
    readonly id: string;
    readonly records: boolean;
    /** The effects that wait, here or in the steps of an effect that is called. */
    readonly waiting: readonly EffectNode[];
    /** The effects that its steps call, here or further in. */
    readonly called: readonly EffectNode[];
    /** The most calls that it may have under way at once. */
    readonly width: number;
    /** Every step, by its path. */
    readonly byPath: ReadonlyMap<string, Step>;
    /** The paths of the steps that must not run twice. */
    readonly recorded: readonly string[];
    readonly directory: Directory;
}

/** What is known of the effects only once all are compiled. */
export interface Directory {
    /** With its wait, and unless `isBare` with its pipelines. */
    handlerOf(node: EffectNode, isBare: boolean): Handler;
    hasPipeline(node: EffectNode): boolean;
    /** An effect, also one written in place. */
    nodeNamed(id: string): EffectNode | undefined;
}

export interface JobOperation extends Operation {
    readonly plan?: Plan;
}

/** Undefined for an effect with no `steps`. */
export function planOf({ operation }: Effect): Plan | undefined {
    return (operation as JobOperation).plan;
}

/** Neither it nor any of its steps waits or splits. */
export function givesOneValue(effect: Effect): boolean {
    const inner = planOf(effect)?.called ?? [];
    return !effect.waits && effect.list === undefined && inner.every((node) => node.effect.list === undefined);
}
