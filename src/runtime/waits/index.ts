import { messageOf } from '../../base/errors';
import { suggest } from '../../base/suggest';
import { type AddressRule, callbackAppSchema, compileAllow } from '../../config/callbacks';
import type { Named, Sections } from '../../config/sections';
import type { CoreEffectDefinition } from '../../effects/define';
import { receiveHttp } from '../../effects/receive/http';
import type { Callback, CallbackResponse } from '../../effects/receive/receiver';
import { receiveForm } from '../../effects/receive/web-form';
import { receiveWebhook } from '../../effects/receive/webhook';
import { webApi } from '../../effects/web-api';
import type { FullWait } from '../../store/waits';
import type { Host } from '../host';
import type { Pipelines } from '../pipelines';
import type { Effect } from '../running/effect';
import type { EffectNode } from '../running/node';
import type { Interim } from '../running/result';
import type { Handler } from '../steps/execution';
import { CallbackHandler } from './callback';
import { checkKey, checkWaitUse } from './checks';
import type { Platform, WaitContext } from './context';
import { headersIn, parkedJobIn } from './message';
import { WaitOperations } from './operations';
import { Outbox } from './outbox';
import { parkedWaits, stopPosting, takingWait } from './resuming';
import { pruneWaits } from './retention';
import { GONE_ON, WaitStep } from './step';
import { parkStranded } from './stranded';
import { type Sweep, Sweeper } from './sweeper';
import { redeem } from './tokens';
import { receiverOf, type RoutedWaits, WaitingNode, type WaitSummary } from './waiting-node';

export type { WaitState } from '../../store/states';
export type { WaitFilter } from '../../store/waits-listing';
export type { WaitDetails, WaitEntry } from './operations';

export const waitingEffects: CoreEffectDefinition[] = [receiveHttp, receiveWebhook, receiveForm, webApi];

/** The waiting nodes of one configuration, and the waits in its store. */
export class Waits {
    public readonly operations: WaitOperations;
    public readonly context: WaitContext;
    private readonly waitingNodes = new Map<string, WaitingNode>();
    private readonly appRules = new Map<string, AddressRule | undefined>();
    private readonly awaited = new Set<Effect | undefined>();

    public constructor(
        sections: Sections,
        private readonly nodes: Named<EffectNode | undefined>,
        /** The effects that are written in the place of a step. */
        inlined: readonly EffectNode[],
        pipelines: Pipelines,
        host: Host,
        private readonly routed: RoutedWaits,
    ) {
        this.context = {
            host,
            rows: host.store.waits,
            pipelines,
            waitingNodes: this.waitingNodes,
            platform: undefined,
            alwaysPolls: false,
            wake: () => undefined,
        };
        this.operations = new WaitOperations(this.context);
        host.store.onPrune(() => pruneWaits(this.context));

        const apps = new Set<string>();
        for (const node of [...nodes.values(), ...inlined].filter((compiled) => compiled !== undefined)) {
            const app = receiverOf(node)?.terms.app;
            if (app !== undefined) apps.add(app.toLowerCase());
            if (node.effect.definition.await !== undefined)
                this.awaited.add(nodes.get(node.effect.definition.await)?.effect);
        }
        for (const { id, raw, site } of sections.callbacks.values()) {
            this.appRules.set(id.toLowerCase(), compileAllow(site.read(callbackAppSchema, raw)?.allow, site));
            if (!apps.has(id.toLowerCase()))
                site.warn(`No waiting effect has the app "${id}".${suggest(id, apps)}`, 'key');
        }
    }

    /** Undefined for a node that never waits. */
    public attach(node: EffectNode): { handler: Handler; summary: WaitSummary } | undefined {
        const { context } = this;
        const { id, definition, phase } = node.effect;
        const awaited = this.nodes.get(definition.await ?? '');
        // An activity's mistakes here are its effect's, and are reported once.
        const isChecked = id === node.placement.id;
        if (isChecked) checkWaitUse(node, this.nodes);
        const waiter = awaited?.effect.phase === 'wait' ? awaited : node;
        const receiver = receiverOf(waiter);
        if (receiver === undefined) return undefined;
        const { terms } = receiver;
        const allows = terms.allows ?? this.appRules.get(terms.app.toLowerCase());
        const starter = phase === 'wait' ? undefined : node;
        const waiting = new WaitingNode(starter, waiter, receiver, allows, context.host, this.routed);
        if (isChecked && !this.awaited.has(node.effect) && !this.isRouted(node.effect)) checkKey(waiting);
        this.waitingNodes.set(waiting.id.toLowerCase(), waiting);
        const { callbackUrl, callbackPort } = context.host.settings;
        const summary = waiting.summary(callbackUrl ?? `http://localhost:${callbackPort}`);
        return { summary, handler: (execution, message) => new WaitStep(context, waiting, execution, message).run() };
    }

    public get hasNodes(): boolean {
        return this.waitingNodes.size > 0;
    }

    /** Ignores `resume`, for calls outside a topology. */
    public alwaysPoll(): void {
        this.context.alwaysPolls = true;
    }

    public waitsAt(node: string): boolean {
        return this.named(node)?.id === node || this.isJob(node);
    }

    /** Whether it waits in one of its steps. */
    public isJob(node: string): boolean {
        const effect = this.nodes.get(node)?.effect;
        return effect?.job !== undefined && effect.waits;
    }

    /** The wait for a run that has brought `token` to `node`, unless the store has none; and why the run cannot go on. */
    public async redeem(node: string, token: string, run: string): Promise<[FullWait | undefined, Interim?]> {
        // The wait of a node that has been renamed goes to whichever its start node leads to.
        const ownerOf = (wait: FullWait): string =>
            parkedJobIn(headersIn(wait))?.node ?? (this.isJob(node) || this.waitsAt(wait.node) ? wait.node : node);
        const { row, isOwner } =
            (await redeem<FullWait>(this.context.rows, token, run, (wait) =>
                ownerOf(wait) === node ? takingWait(wait) : undefined,
            )) ?? {};
        if (row === undefined)
            return [row, { kind: 'refused', reason: "This run resumes a wait that the worker's store does not have." }];
        const owner = ownerOf(row);
        if (owner === node) return isOwner ? [row] : [row, GONE_ON];
        await this.noteStray(token, node);
        const fix = 'Give each of them a waiting effect with a "resume" of its own.';
        return [row, { kind: 'refused', reason: `This run resumes a wait of "${owner}", not of "${node}". ${fix}` }];
    }

    /** For a token that has come to a node which cannot take it. It never rejects. */
    public async noteStray(token: string, node: string): Promise<void> {
        await stopPosting(this.context, token, node).catch((error: unknown) =>
            this.context.host.log.warn(messageOf(error), { node }),
        );
    }

    /** Starts to resume messages, and to do `others` beside that, such as sending events on. Gives what stops it. */
    public serve(platform: Platform, others: readonly Sweep[] = []): () => Promise<void> {
        const { context } = this;
        const sweeps = [...(this.hasNodes ? [new Outbox(parkedWaits(context), platform).sweep] : []), ...others];
        // A trial run must leave the worker's waits alone.
        if (this.hasNodes && !platform.isLocal) sweeps.push(parkStranded(context));
        const sweeper = new Sweeper(context.host, sweeps);
        context.platform = platform;
        if (sweeps.length > 0 && !context.host.offline) (context.wake = sweeper.wake)();
        return () => sweeper.stop();
    }

    public named(node: string): WaitingNode | undefined {
        return this.waitingNodes.get(node.toLowerCase());
    }

    /** Resolves once the callback is durable, and rejects when nothing of it is stored. */
    public receive(waiting: WaitingNode, app: string, callback: Callback): Promise<CallbackResponse> {
        return new CallbackHandler(this.context, waiting, app, callback).run();
    }

    /** Whether a trigger names the effect, or one of its activities. */
    private isRouted(effect: Effect): boolean {
        return [...this.routed.keys()].some(
            (name) => name === effect.id.toLowerCase() || this.nodes.get(name)?.effect === effect,
        );
    }
}
