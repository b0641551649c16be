import { STAND_IN_TOKEN } from '../auth/lifetime';
import type { ValueRecord } from '../language/value';
import type { Runtime } from '../loading/load';
import { settingsOf } from './applications/hand-written';
import { type AApplication, type ANode, ApplicationInstall, type DatabaseClient } from './sdk';

/** Lets nodes run with no platform: every user has each application installed, with the settings in use. */
export class LocalInstalls {
    /** What hand-written nodes keep between runs, such as the time of the last one. */
    private kept: ReturnType<ApplicationInstall['getNonEncryptedSettings']> = {};

    public readonly database: DatabaseClient;

    public constructor(private readonly runtime: Runtime) {
        const find = (name: string, user?: string): Promise<ApplicationInstall> =>
            Promise.resolve(this.installOf(name, user));
        const update = (install: ApplicationInstall): Promise<void> =>
            Promise.resolve(void (this.kept = install.getNonEncryptedSettings()));
        const repository = { findByNameAndUser: find, findOneByName: (name: string) => find(name), update };
        this.database = { getApplicationRepository: () => repository } as unknown as DatabaseClient;
        for (const { kind, instance } of runtime.handWritten)
            if (kind !== 'application') (instance as ANode).setDb(this.database);
    }

    /** They fill the authorization form. For a hand-written node, one that holds an object is also a form of that name. */
    public use(settings: ValueRecord): void {
        this.runtime.applications.useSettings(settings);
    }

    public forget(): void {
        this.kept = {};
    }

    private installOf(name: string, user = 'orchesty'): ApplicationInstall {
        const { applications, handWritten, host } = this.runtime;
        const settings = JSON.parse(JSON.stringify(applications.supplied ?? {})) as ValueRecord;
        const application = handWritten.find((exported) => exported.kind === 'application' && exported.name === name)
            ?.instance as AApplication | undefined;
        const token = application &&
            'authorize' in application && { token: { accessToken: settings.accessToken ?? STAND_IN_TOKEN } };
        const install = new ApplicationInstall()
            .setName(name)
            .setUser(user)
            .setEnabled(true)
            .setNonEncryptedSettings({ ...settings, ...this.kept });
        install.setSettings({ authorization_form: { ...token, ...settings }, ...settings });
        // Reading them masks those that are credentials.
        if (application !== undefined) settingsOf(application, install, host.secrets);
        return install;
    }
}
