import type { Install } from '../../auth/define';
import { STAND_IN_TOKEN } from '../../auth/lifetime';
import { BoundedMap } from '../../base/bounded-map';
import { EffectError } from '../../base/errors';
import { isRecord, type ValueRecord } from '../../language/value';
import type { Runtime } from '../../loading/load';
import { ApplicationInstall, DatabaseClient, type DIContainer, isSdk5 } from '../sdk';
import { isAxiosMocked } from '../sender-stock';
import type { Admin } from './admin';
import { ConfiguredApplication } from './configured';
import { applicationIn } from './container';
import { openHandWritten, settingsOf } from './hand-written';
import { type InstallRecords, notInstalled, type Owner } from './install-records';
import { setFormValues } from './stored-grant';

/** How long a change made through another replica may go unseen. */
const KEEP_MS = 1000;
const MOST_INSTALLS = 10_000;

interface Opened {
    /** All that the install's document says, to tell when it has changed. */
    readonly content: string;
    readonly record: ApplicationInstall;
    readonly install: Install;
}

interface Known {
    readonly install: Promise<Install>;
    readonly epoch: number;
    until: number;
    opened?: Opened;
}

/** Users' installs, ready for effects: read once a second at most, and decrypted only when they have changed. */
export class InstallCache {
    private readonly known = new BoundedMap<string, Known>(MOST_INSTALLS);
    private epoch = 0;

    public constructor(
        private readonly container: DIContainer,
        private readonly runtime: Runtime,
        private readonly records: InstallRecords,
        private readonly admin: Admin,
    ) {}

    public get(owner: Owner): Promise<Install> {
        const { applications, host } = this.runtime;
        if (applications.supplied !== undefined || host.offline)
            return new Promise((resolve) => resolve(this.supplied(owner, applications.supplied ?? {})));
        if (owner.user === '') {
            return Promise.reject(
                new EffectError(
                    'configuration',
                    `The application "${owner.application}" needs a user, but the message has no "user" header.`,
                ),
            );
        }
        if (isAxiosMocked()) return this.mocked(owner);
        const key = `${owner.application}\n${owner.worker ?? ''}\n${owner.user}`;
        const last = this.known.get(key);
        if (last?.epoch === this.epoch && Date.now() < last.until) return last.install;
        const install = this.read(owner, last?.opened).then((opened) => {
            Object.assign(known, { opened, until: Date.now() + KEEP_MS });
            return opened.install;
        });
        const known: Known = { install, epoch: this.epoch, until: Infinity, opened: last?.opened };
        install.catch(() => (known.until = 0));
        this.known.set(key, known);
        return install;
    }

    /** After a write, everything is read again. */
    public expire(): void {
        this.epoch++;
    }

    private async read(owner: Owner, last: Opened | undefined): Promise<Opened> {
        const document = await this.records.find(owner);
        if (document === undefined) throw notInstalled(owner);
        if (document.enabled !== true) {
            throw new EffectError(
                'configuration',
                `The application "${owner.application}" is not enabled for the user "${owner.user}". Activate it in the admin.`,
            );
        }
        const content = JSON.stringify([document._id, document.encryptedSettings, document.nonEncryptedSettings]);
        if (content !== last?.content) {
            const record = this.records.open(document);
            return { content, record, install: this.open(owner, record, true) };
        }
        const application = applicationIn(this.container, owner.application);
        if (application instanceof ConfiguredApplication) application.maskCredentials(last.record);
        else settingsOf(application, last.record, this.runtime.host.secrets);
        return last;
    }

    /** The SDK's `NodeTester` answers for worker-api in the SDK's own client. */
    private async mocked(owner: Owner): Promise<Install> {
        const repository = this.container.get(DatabaseClient).getApplicationRepository();
        // Version 5 takes the worker's names third.
        const more = (isSdk5 ? [[owner.worker]] : []) as [];
        const install = await repository.findByNameAndUser(owner.application, owner.user, ...more);
        if (install === undefined) throw notInstalled(owner);
        return this.open(owner, install, false);
    }

    private supplied(owner: Owner, given: ValueRecord): Install {
        const { application, user } = owner;
        const install = new ApplicationInstall().setName(application).setUser(user).setEnabled(true);
        const values = { ...given };
        const known = applicationIn(this.container, application);
        if (known instanceof ConfiguredApplication && this.runtime.host.offline) {
            for (const { name, type } of known.compiled.form.missing(given)) {
                if (type === 'password' || name === 'client_id') values[name] = `stand-in-${name}`;
            }
            for (const name of known.compiled.lookedUp) values[name] ??= `stand-in-${name}`;
        }
        // A text under this name is meant for another application.
        if ('authorize' in known && !isRecord(values.token)) {
            values.token = {
                accessToken: given.accessToken ?? (this.runtime.host.offline ? STAND_IN_TOKEN : ''),
                others: given,
            };
        }
        setFormValues(install, values);
        return this.open(owner, install.setNonEncryptedSettings(given), false);
    }

    private open(owner: Owner, install: ApplicationInstall, isStored: boolean): Install {
        const application = applicationIn(this.container, install.getName());
        const opened =
            application instanceof ConfiguredApplication
                ? application.open(install, isStored)
                : openHandWritten(application, install, this.runtime.host.secrets);
        return {
            ...opened,
            unencrypted: install.getNonEncryptedSettings(),
            changeWebhooks: (action, choice) => this.admin.changeWebhooks(owner, action, choice),
        };
    }
}
