import { EffectError } from '../../base/errors';
import type { Settings } from '../../base/settings';
import { ApplicationInstall, CryptManager, WindWalkerCrypt } from '../sdk';
import { belongsTo, type Document, type Documents } from './documents';

/** Whose install of what. `worker` is this worker's name on Orchesty 3.0. */
export interface Owner {
    readonly application: string;
    readonly user: string;
    readonly worker: string | undefined;
}

export interface InstallDocument extends Document {
    readonly key: string;
    readonly user: string;
    readonly enabled?: boolean;
    readonly encryptedSettings?: string;
    readonly nonEncryptedSettings?: object;
    readonly created?: string;
    readonly updated?: string;
    readonly expires?: string | null;
}

/** The SDK's class has no such field, but keeps whatever a document holds. */
export function ownerOf(install: ApplicationInstall): Owner {
    return {
        application: install.getName(),
        user: install.getUser(),
        worker: (install as { sdk?: string }).sdk || undefined,
    };
}

export function notInstalled({ application, user }: Owner): EffectError {
    return new EffectError(
        'configuration',
        `The application "${application}" is not installed for the user "${user}". Install it in the admin.`,
    );
}

/** The lock for reading, changing and saving one install. */
export function lockOf({ application, user }: Owner): string {
    return `install:${application}:${user}`;
}

/** Users' installs, stored as the SDK stores them. */
export class InstallRecords {
    private cipher: { readonly engine: WindWalkerCrypt; readonly manager: CryptManager } | undefined;

    public constructor(
        private readonly documents: Documents,
        private readonly settings: Settings,
        private readonly onChange: () => void,
    ) {}

    /** One for each application that the user has installed, enabled or not. */
    public async list(user: string, worker: string | undefined, names?: string[]): Promise<InstallDocument[]> {
        const { cryptSecret, workerApiUrl } = this.settings;
        const missing = [cryptSecret ? [] : 'CRYPT_SECRET', workerApiUrl ? [] : 'WORKER_API_HOST'].flat().join(', ');
        if (missing !== '')
            throw new EffectError('configuration', `Applications need these variables, which are not set: ${missing}.`);
        const found = await this.documents.find<InstallDocument>('ApplicationInstall', {
            users: [user],
            names,
            enabled: null,
        });
        const rank = ({ sdk, enabled }: InstallDocument): number =>
            Number(sdk === worker) * 2 + Number(enabled === true);
        const own = found.filter((document) => document.user === user).filter(belongsTo(worker));
        return [...new Map(own.sort((a, b) => rank(a) - rank(b)).map((document) => [document.key, document])).values()];
    }

    public async find({ application, user, worker }: Owner): Promise<InstallDocument | undefined> {
        return (await this.list(user, worker, [application])).find(({ key }) => key === application);
    }

    public async require(owner: Owner): Promise<InstallDocument> {
        const document = await this.find(owner);
        if (document === undefined) throw notInstalled(owner);
        return { ...document, sdk: document.sdk || owner.worker };
    }

    public async load(owner: Owner): Promise<ApplicationInstall> {
        return this.open(await this.require(owner));
    }

    /** An install that was saved under another secret must still be listed, and be removable. */
    public openOrEmpty(document: InstallDocument): ApplicationInstall {
        try {
            return this.open(document);
        } catch {
            return this.open({ ...document, encryptedSettings: '' });
        }
    }

    public open(document: InstallDocument): ApplicationInstall {
        const { encryptedSettings, key, user } = document;
        const dates = (['created', 'updated', 'expires'] as const).map((name) => [
            name,
            document[name] ? new Date(document[name]) : undefined,
        ]);
        const install = new ApplicationInstall();
        Object.assign(install, document, Object.fromEntries(dates.filter(([, date]) => date)) as object);
        try {
            const settings = encryptedSettings ? (this.crypt().manager.decrypt(encryptedSettings) as object) : {};
            return install.setEncryptedSettings('').setSettings({ ...settings });
        } catch {
            throw new EffectError(
                'configuration',
                `The settings of "${key}" for the user "${user}" cannot be decrypted. They were saved under another CRYPT_SECRET. Restore it, or uninstall the application.`,
            );
        }
    }

    public async insert({ application, user, worker }: Owner): Promise<ApplicationInstall> {
        const install = Object.assign(
            new ApplicationInstall().setName(application).setUser(user),
            worker !== undefined && { sdk: worker },
        );
        await this.write(install);
        return install;
    }

    /** Leaves the other fields alone, so that a token's renewal cannot undo what the admin does meanwhile. */
    public saveSettings(install: ApplicationInstall): Promise<void> {
        const { engine, manager } = this.crypt();
        // The SDK wipes its nonce after one use, and would go on with zeros.
        Object.assign(engine, { iv: undefined });
        return this.change(install, {
            encryptedSettings: manager.encrypt(install.getSettings()),
            nonEncryptedSettings: install.getNonEncryptedSettings(),
            expires: install.getExpires() ?? null,
        });
    }

    public change(install: ApplicationInstall, fields: object): Promise<void> {
        return this.write({ _id: install.getId(), sdk: ownerOf(install).worker, updated: new Date(), ...fields });
    }

    public remove(install: ApplicationInstall): Promise<void> {
        return this.documents.remove('ApplicationInstall', install.getId()).finally(this.onChange);
    }

    private write(document: object): Promise<void> {
        return this.documents.save('ApplicationInstall', document).finally(this.onChange);
    }

    private crypt(): NonNullable<InstallRecords['cipher']> {
        if (this.cipher === undefined) {
            // Untrimmed, as the SDK reads it.
            const engine = new WindWalkerCrypt(this.settings.environment.CRYPT_SECRET ?? '');
            this.cipher = { engine, manager: new CryptManager([engine]) };
        }
        return this.cipher;
    }
}
