import { EffectError, messageOf } from '../../base/errors';
import { toText } from '../../language/json';
import { getField, isRecord, type ValueRecord } from '../../language/value';
import type { AApplication, ApplicationInstall, DIContainer, IOAuth2Application } from '../sdk';
import type { ApplicationServices } from './calling';
import { ConfiguredApplication } from './configured';
import { ConfiguredOAuth2Application } from './configured-oauth2';
import { applicationIn, findApplication } from './container';
import type { Documents } from './documents';
import { passwordFieldsOf, settingsOf } from './hand-written';
import { lockOf, type Owner } from './install-records';
import { checkLimiterForm, limiterKeysOf } from './limits';
import { stateOf } from './state';
import { Subscriptions, type Wanted } from './subscriptions';

type Change<Answer> = (application: AApplication, install: ApplicationInstall) => Answer | Promise<Answer>;

function oauth2Of(application: AApplication): IOAuth2Application {
    if ('authorize' in application) return application as unknown as IOAuth2Application;
    throw new EffectError('input', `"${application.getName()}" is not an OAuth2 application.`);
}

/** What the admin does with users' installs. The answers have the shapes of the SDK's `ApplicationManager`. */
export class Admin {
    /** Against a double click. It is no lock, since an application with a plain key needs no store. */
    private readonly installing = new Set<string>();

    public constructor(
        private readonly container: DIContainer,
        private readonly documents: Documents,
        private readonly services: ApplicationServices,
    ) {}

    public async list(user: string, worker: string | undefined): Promise<object> {
        const { records } = this.services;
        const items = (await records.list(user, worker)).map((document) => {
            const application = findApplication(this.container, document.key);
            const install = records.openOrEmpty(document);
            return { ...install.toArray(), sdk: document.sdk, authorized: application?.isAuthorized(install) ?? false };
        });
        return { items };
    }

    public async limits(user: string, names: string[], worker: string | undefined): Promise<string[]> {
        const { records } = this.services;
        return (await records.list(user, worker, names)).flatMap((document) => {
            const application = document.enabled === true && findApplication(this.container, document.key);
            return application ? limiterKeysOf(application, records.open(document), worker) : [];
        });
    }

    public async install(owner: Owner): Promise<object> {
        const { records } = this.services;
        const application = applicationIn(this.container, owner.application);
        const installed = new EffectError(
            'input',
            `The user "${owner.user}" has already installed "${owner.application}".`,
        );
        const key = `${lockOf(owner)}\n${owner.worker ?? ''}`;
        if (this.installing.has(key)) throw installed;
        this.installing.add(key);
        try {
            if ((await records.find(owner)) !== undefined) throw installed;
            return await this.describe(application, await records.insert(owner));
        } finally {
            this.installing.delete(key);
        }
    }

    public detail(owner: Owner): Promise<object> {
        return this.with(owner, async (application, install) => ({
            ...(await this.describe(application, install)),
            enabled: install.isEnabled(),
            webhookSettings: await this.subscriptions(application, install).overview(),
            customActions: application.getCustomActions().map((action) => action.toArray()),
        }));
    }

    public saveForms(owner: Owner, forms: ValueRecord): Promise<object> {
        return this.changeForms(owner, async (application, install) => {
            // The admin is shown `true` for a stored password, and sends that back when it was left alone.
            for (const { form, field } of passwordFieldsOf(application)) {
                const values = forms[form];
                if (isRecord(values) && toText(getField(values, field)) === 'true')
                    Reflect.deleteProperty(values, field);
            }
            await application.saveApplicationForms(install, forms);
            checkLimiterForm(install);
        });
    }

    public savePassword(owner: Owner, body: ValueRecord): Promise<object> {
        const [password = '', form = '', field = ''] = [body.password, body.formKey, body.fieldKey].map(toText);
        if (!password || !form || !field)
            throw new EffectError('input', 'The body needs "password", "formKey" and "fieldKey".');
        return this.changeForms(owner, async (application, install) => {
            application.savePassword(install, form, field, password);
            if (application instanceof ConfiguredApplication) await application.afterChange(install);
        });
    }

    public async changeState(owner: Owner, body: ValueRecord): Promise<object> {
        const enabled = ['true', '1'].includes(toText(body.enabled));
        await this.with(owner, (_application, install) => this.services.records.change(install, { enabled }));
        return {};
    }

    public async uninstall(owner: Owner): Promise<object> {
        const { records, host } = this.services;
        const application = applicationIn(this.container, owner.application);
        const install = records.openOrEmpty(await records.require(owner));
        const warn = (error: unknown): void => host.log.warn(messageOf(error));
        // This is the last moment with the credentials that can remove them.
        await this.subscriptions(application, install).closeAll();
        // It is read again, since unsubscribing may have renewed the token.
        if (application instanceof ConfiguredApplication && application.compiled.account.revoke !== undefined)
            await application.revoke(records.openOrEmpty(await records.require(owner))).catch(warn);
        await records.remove(install);
        return {};
    }

    public authorize(owner: Owner, redirectUrl: string): Promise<object> {
        if (redirectUrl === '') throw new EffectError('input', 'The query needs a "redirect_url".');
        return this.change(owner, (application, install) => {
            oauth2Of(application).setFrontendRedirectUrl(install, redirectUrl);
            const url = new URL(oauth2Of(application).authorize(install));
            // A hand-written application has the SDK's state, in which Orchesty 3.0 finds no worker.
            const state = Buffer.from(url.searchParams.get('state') ?? '', 'base64url').toString();
            if (state === `${owner.user}:${owner.application}`) url.searchParams.set('state', stateOf(owner));
            return { authorizeUrl: url.href };
        });
    }

    public saveToken(owner: Owner, query: Record<string, string>): Promise<object> {
        return this.change(owner, async (application, install) => {
            await oauth2Of(application).setAuthorizationToken(install, query);
            return { redirectUrl: oauth2Of(application).getFrontendRedirectUrl(install) };
        });
    }

    /** With nothing named, all of them. */
    public changeWebhooks(owner: Owner, action: 'subscribe' | 'unsubscribe', wanted: Wanted): Promise<string[]> {
        // A double click must not subscribe twice.
        return this.services.host.entries.withLock(`webhooks:${lockOf(owner)}`, () =>
            this.with(owner, (application, install) => this.subscriptions(application, install)[action](wanted)),
        );
    }

    private subscriptions(application: AApplication, install: ApplicationInstall): Subscriptions {
        return new Subscriptions(application, install, this.documents, this.services);
    }

    private async describe(application: AApplication, install: ApplicationInstall): Promise<object> {
        return {
            ...application.toArray(),
            authorized: application.isAuthorized(install),
            applicationSettings: await application.getApplicationForms(install),
        };
    }

    private async with<Answer>(owner: Owner, work: Change<Answer>): Promise<Answer> {
        const application = applicationIn(this.container, owner.application);
        const install = await this.services.records.load(owner);
        // What goes wrong in a hand-written application is logged, and may quote its settings.
        if (!(application instanceof ConfiguredApplication))
            settingsOf(application, install, this.services.host.secrets);
        return work(application, install);
    }

    /** The settings are saved whole, so a change must not cross a token's renewal. */
    private change<Answer>(owner: Owner, work: Change<Answer>): Promise<Answer> {
        const { records, host } = this.services;
        const run = (): Promise<Answer> =>
            this.with(owner, async (application, install) => {
                const answer = await work(application, install);
                await records.saveSettings(install);
                return answer;
            });
        return findApplication(this.container, owner.application) instanceof ConfiguredOAuth2Application
            ? host.entries.withLock(lockOf(owner), run)
            : run();
    }

    /** The 3.0 admin redraws the application's whole page from this answer. */
    private async changeForms(owner: Owner, work: Change<void>): Promise<object> {
        const saved = await this.change(owner, async (application, install) => {
            await work(application, install);
            return { application, install };
        });
        // After the lock, which listing a field's choices may need to renew the token.
        return { ...saved.install.toArray(), ...(await this.describe(saved.application, saved.install)) };
    }
}
