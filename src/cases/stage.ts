import { EffectError } from '../base/errors';
import type { Environment } from '../base/settings';
import { ProblemsError } from '../config/problems';
import { findNode } from '../describing/description';
import { maskWrittenCredentials } from '../describing/written';
import { toText, stringifyJson } from '../language/json';
import { type LoadOptions, loadRuntime, type Runtime } from '../loading/load';
import type { HandWritten } from '../loading/modules';
import type { NodeSummary } from '../loading/summary';
import { DirectCaller, type Message, newMessage } from '../orchesty/direct';
import { LocalInstalls } from '../orchesty/local-installs';
import { OfflineServices } from '../orchesty/offline-services';
import { bodyWithToken } from '../orchesty/resume';
import { StateOperations } from '../runtime/memory/operations';
import { defaultFollowers, drive, expirePolls, type Observed, type Pause } from './drive';
import { type SentEvent, takeSampleEvent, withoutRun } from './event';
import type { Case } from './schema';
import { Script } from './script';
import { sealProcess } from './seal';
import { standInValue, type UnsetValue } from './stand-ins';

export type Scene = Omit<Case, 'name' | 'twin' | 'expect'> & { readonly caseId: string };

/** Settings that an effect needs before it can say what it would send. */
export const NEEDED_SETTINGS = ['CALLBACK_URL', 'SMTP_URL', 'MAIL_FROM', 'EFFECTS_ENVIRONMENT'];

export function takesText({ nodes }: Runtime, id: string): boolean {
    return nodes.get(id)?.node.effect.definition.input === 'text';
}

/** A folder may export one node twice, from its own file and from an index. */
function withoutTwice(all: readonly HandWritten[]): HandWritten[] {
    return [...new Map(all.map((exported) => [`${exported.kind} ${exported.name}`, exported])).values()];
}

/** The configuration, loaded with the outside world replaced by a script and the store by one in memory. */
export class Stage {
    public readonly runtime: Runtime;
    private readonly caller: DirectCaller;
    private readonly installs: LocalInstalls;
    private readonly services: OfflineServices | undefined;
    private readonly state: StateOperations;
    private script = new Script([]);

    public constructor(
        options: Pick<LoadOptions, 'connectors' | 'observe' | 'whenUnset'> & { readonly environment: Environment },
        /** True for the hand-written side of a comparison, whose Applications may take the SDK's services. */
        isOriginal = false,
    ) {
        const needed = NEEDED_SETTINGS.map((name) => [name, options.environment[name] || standInValue(name)] as const);
        const environment = { ...options.environment, ...Object.fromEntries(needed) };
        const standIn: LoadOptions['standIn'] = (preview) => this.script.standIn(preview);
        const loaded = loadRuntime({ ...options, environment, standIn, writeLog: () => undefined });
        const getApplicationRepository = (): unknown => this.installs.database.getApplicationRepository();
        this.services = isOriginal ? new OfflineServices({ getApplicationRepository }) : undefined;
        this.runtime = { ...loaded, handWritten: withoutTwice(this.services?.complete(loaded) ?? loaded.handWritten) };
        maskWrittenCredentials(this.runtime);
        this.state = new StateOperations(loaded.host);
        this.caller = new DirectCaller(this.runtime, (request) => this.script.send(request));
        this.installs = new LocalInstalls(this.runtime);
    }

    /** Repeats and limits are followed while the script has replies left, and pages to the end. */
    public async play(scene: Scene, script = new Script(scene.replies).withLogin(scene.login)): Promise<Observed> {
        const { runtime, caller } = this;
        const node = findNode(runtime, scene.node);
        if (scene.continues !== true) await this.emptyStore();
        for (const [id, value] of Object.entries(scene.state ?? {})) await this.state.set(id, value);
        this.script = script;
        this.installs.use(scene.settings ?? {});
        let sent = node.trigger && (await this.sendEvent(scene));
        if (sent !== undefined && sent.token === undefined) return withoutRun(sent);
        const first = this.messageOf(scene, node, sent?.token);
        let waitMayEnd =
            sent === undefined &&
            (scene.callback !== undefined || scene.event !== undefined || scene.deadline === true);
        let [pages, requests, idle] = [0, 0, 0];
        const goesOn = async (pause: Pause, reply: Message): Promise<boolean> => {
            idle = script.outgoing.length > requests ? 0 : idle + 1;
            requests = script.outgoing.length;
            if (pause === 'watermark') return true;
            if (pause === 'page')
                return ++pages < (scene.pages ?? runtime.host.settings.limits.pages) && script.unused >= 0;
            if (pause === 'step' && waitMayEnd && scene.deadline === true && expirePolls(reply)) waitMayEnd = false;
            if (pause === 'waiting' && waitMayEnd && (await this.endWait(scene))) {
                sent = await this.sendEvent(scene);
                return !(waitMayEnd = false);
            }
            return script.unused > 0 && idle === 0;
        };
        const endsList = (): boolean => script.isUsedUp;
        const ending = await drive(caller, node, first, { host: runtime.host, goesOn, endsList });
        if (waitMayEnd)
            throw new EffectError(
                'input',
                `The case ends a wait, but the node did not wait. It said: ${ending.reason}`,
            );
        return { ...ending, event: sent?.observed, requests: await script.requests() };
    }

    public close(): Promise<void> {
        return this.caller.close();
    }

    private messageOf({ input = {}, followers, caseId, headers }: Scene, node: NodeSummary, token?: string): Message {
        const written = takesText(this.runtime, node.id) ? toText(input) : stringifyJson(input);
        const body = token === undefined ? written : bodyWithToken(token);
        return newMessage(body, followers ?? defaultFollowers(node), {
            'correlation-id': caseId,
            'process-id': caseId,
            ...headers,
        });
    }

    private async sendEvent({ node, event, headers }: Scene): Promise<SentEvent | undefined> {
        return event && takeSampleEvent(this.runtime, event.trigger ?? node, headers.user ?? 'orchesty', event);
    }

    /** False when the node has no open wait. One that an event must end is left to it. */
    private async endWait({ node, callback, event, deadline }: Scene): Promise<boolean> {
        const { waits } = this.runtime;
        const { operations } = waits;
        // A job's wait bears the name of its step.
        const [wait] = await operations.list({ state: 'open', search: waits.isJob(node) ? undefined : node, limit: 1 });
        if (wait === undefined) return deadline === true && this.state.expireLists();
        if (event !== undefined) return true;
        await (callback === undefined ? operations.expire(wait.id) : operations.answer(wait.id, callback));
        return true;
    }

    /** Far quicker than loading the configuration again. The store is always SQLite's, in memory. */
    private async emptyStore(): Promise<void> {
        this.installs.forget();
        this.services?.forget();
        await this.runtime.host.store.clear();
    }
}

/** A stage that knows only `environment`, in a process that is sealed from here on. */
export function testStage(
    connectors: LoadOptions['connectors'],
    environment: Environment,
    unsetValue: UnsetValue,
    isOriginal = false,
): Stage {
    sealProcess(environment);
    const unset = new Set<string>();
    try {
        return new Stage(
            { connectors, environment, whenUnset: (name) => (unset.add(name), unsetValue(name)) },
            isOriginal,
        );
    } catch (error) {
        if (!(error instanceof ProblemsError) || unset.size === 0) throw error;
        const hint = `A test makes up a value for ${[...unset].join(', ')}. If that is the cause, give one under "env" in the file of cases.`;
        throw new EffectError('configuration', `${error.message}\n${hint}`);
    }
}
