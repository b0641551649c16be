import './sdk-ready';
import { ApplicationInstall } from '@orchesty/nodejs-sdk/dist/lib/Application/Database/ApplicationInstall';
import type ANode from '@orchesty/nodejs-sdk/dist/lib/Commons/ANode';
import type DatabaseClient from '@orchesty/nodejs-sdk/dist/lib/Storage/Database/Client';
import type { ValueRecord } from '../language/value';
import type { HandWritten } from '../runtime/modules';

/**
 * Lets hand-written nodes run with no platform: each gets the module's application unless it has its own,
 * and finds an installation whose authorization form holds what `settingsOf` gives.
 */
export function detachFromPlatform(exported: readonly HandWritten[], settingsOf: () => ValueRecord): void {
    const application = exported.find(({ kind }) => kind === 'application')?.instance;
    let stored: ApplicationInstall | undefined;
    const find = (name: string, user = 'orchesty'): Promise<ApplicationInstall> => {
        const install = new ApplicationInstall().setName(name).setUser(user).setEnabled(true);
        install.setNonEncryptedSettings(stored?.getNonEncryptedSettings() ?? {});
        return Promise.resolve(install.setSettings({ authorization_form: settingsOf() }));
    };
    const update = (install: ApplicationInstall): Promise<void> => Promise.resolve(void (stored = install));
    const repository = { findByNameAndUser: find, findOneByName: (name: string) => find(name), update };
    for (const { kind, instance } of exported) {
        if (kind === 'application') continue;
        const node = instance as ANode;
        node.setDb({ getApplicationRepository: () => repository } as unknown as DatabaseClient);
        if (application !== undefined && node.getApplicationName() === '') node.setApplication(application as Parameters<ANode['setApplication']>[0]);
    }
}
