import { Secrets } from '../../base/secrets';
import type { Environment } from '../../base/settings';
import { maskWrittenCredentials } from '../../describing/written';
import type { ValueRecord } from '../../language/value';
import type { LoadOptions, Runtime } from '../../loading/load';
import { startWorker, type Worker } from '../../orchesty/worker';
import { TEMPORARY_CRYPT_SECRET } from '../../store/encryption';
import type { Front } from './front';
import { Rehearsals } from './rehearsal';

export interface WorkersOptions extends Pick<LoadOptions, 'observe' | 'writeLog'> {
    readonly front: Front;
    readonly callbackFront: Front;
    /** Read at each load. */
    readonly environment: Environment;
    /** What points a worker at the local runner. */
    readonly overrides: Environment;
}

/** The worker of the last good configuration. Its successor runs before it stops, like a second replica. */
export class Workers {
    /** One for all, so that a secret which was removed stays masked in older messages. */
    public readonly secrets = new Secrets();
    private readonly retiring = new Set<Promise<void>>();
    private current: Worker | undefined;
    private offline: Rehearsals | undefined;
    private installSettings: ValueRecord | undefined;

    public constructor(private readonly options: WorkersOptions) {}

    public get runtime(): Runtime {
        if (this.current === undefined) throw new Error('No configuration has been loaded.');
        return this.current.runtime;
    }

    /** The same version, offline. Undefined until one has loaded. */
    public get rehearsals(): Rehearsals | undefined {
        return this.offline;
    }

    public get settings(): ValueRecord {
        return this.installSettings ?? {};
    }

    /** From now on, every user has each application installed with these settings. */
    public addSettings(settings: ValueRecord): void {
        this.installSettings = { ...this.installSettings, ...settings };
        this.runtime.applications.useSettings(this.installSettings);
    }

    /** Throws, and leaves the running worker alone, when the configuration has a mistake. */
    public async load(connectors: string | readonly string[]): Promise<void> {
        const { front, callbackFront, environment: given, overrides, observe, writeLog } = this.options;
        const environment = {
            ...given,
            // Installs last no longer than the process.
            CRYPT_SECRET: given.CRYPT_SECRET || TEMPORARY_CRYPT_SECRET,
            CALLBACK_URL: given.CALLBACK_URL || callbackFront.url,
            ...overrides,
        };
        // Both read the files in one turn of the event loop.
        const offline =
            typeof connectors === 'string' ? new Rehearsals(connectors, environment, this.secrets) : undefined;
        const next = await startWorker({
            connectors,
            environment,
            observe,
            writeLog,
            secrets: this.secrets,
            local: true,
            callbackPort: 0,
        }).catch(async (error: unknown) => {
            await offline?.close();
            throw error;
        });
        void this.offline?.close();
        this.offline = offline;
        maskWrittenCredentials(next.runtime);
        if (this.installSettings !== undefined) next.runtime.applications.useSettings(this.installSettings);
        this.replace(next, front.switchTo(next.url), callbackFront.switchTo(next.callbackUrl));
    }

    public async close(): Promise<void> {
        const { front, callbackFront } = this.options;
        await Promise.all([front.switchTo(undefined), callbackFront.switchTo(undefined)]);
        await Promise.all([this.current?.close(), this.offline?.close(), ...this.retiring]);
    }

    private replace(next: Worker, ...drains: Promise<void>[]): void {
        const earlier = this.current;
        this.current = next;
        const retired = Promise.all(drains).then(() => earlier?.close());
        this.retiring.add(retired);
        void retired.then(() => this.retiring.delete(retired));
    }
}
