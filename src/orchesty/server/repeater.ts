import type { Settings } from '../../base/settings';
import { Transport } from '../../http/transport';
import { CODE } from '../codes';
import type { OnRepeatException } from '../sdk';
import { type WorkerApi, workerApiOf } from '../worker-api';

export interface Repeater {
    readonly interval: number;
    readonly hops: number;
}

const LOOK_UP_MS = 1_000;
/** Failures are remembered too, so a hanging worker-api delays few messages. */
const REMEMBER_MS = 5_000;

/** Anything but a positive whole number sends the message to the trash, or repeats it without delay. */
function positiveWhole(value: number): string {
    return String(value >= 1 ? Math.min(Math.ceil(value), 2 ** 31 - 1) : 1);
}

/** The result of a thrown repeat. What an operator set in the admin outranks the exception's own values. */
export function repeatHeaders(exception: OnRepeatException, admin: Repeater | undefined): Record<string, string> {
    return {
        'result-code': CODE.repeat,
        'repeat-interval': positiveWhole(admin?.interval ?? exception.getInterval()),
        'repeat-max-hops': positiveWhole(admin?.hops ?? exception.getMaxHops()),
    };
}

/** The repeater settings that an operator gave a node in the admin. */
export class AdminRepeaters {
    private readonly api: WorkerApi | undefined;
    private readonly transport: Transport;
    private readonly recent = new Map<string, Promise<Repeater | undefined>>();

    public constructor(settings: Settings) {
        this.api = workerApiOf(settings);
        this.transport = new Transport(settings);
    }

    /** Undefined when there are none, or worker-api does not say in time. */
    public async of(nodeId: unknown): Promise<Repeater | undefined> {
        if (this.api === undefined || typeof nodeId !== 'string') return undefined;
        let answer = this.recent.get(nodeId);
        if (answer === undefined) {
            answer = this.lookUp(this.api, nodeId).catch(() => undefined);
            this.recent.set(nodeId, answer);
            setTimeout(() => this.recent.delete(nodeId), REMEMBER_MS).unref();
        }
        return answer;
    }

    public close(): Promise<void> {
        return this.transport.close();
    }

    private async lookUp({ origin, basePath, headers }: WorkerApi, nodeId: string): Promise<Repeater | undefined> {
        const path = `${basePath}/document/Node?filter=${encodeURIComponent(JSON.stringify({ ids: [nodeId] }))}`;
        const { body } = await this.transport.send({ method: 'GET', origin, path, headers, timeoutMs: LOOK_UP_MS });
        const [node] = JSON.parse(body.toString()) as ({ systemConfigs?: string } | undefined)[];
        const { repeater } = JSON.parse(node?.systemConfigs ?? '{}') as { repeater?: Repeater & { enabled?: boolean } };
        return repeater?.enabled && repeater.interval >= 1 && repeater.hops >= 1 ? repeater : undefined;
    }
}
