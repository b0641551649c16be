import { inTurn } from '../../auth/combined';
import type { Authenticate, Caller, Install } from '../../auth/define';
import { prepared } from '../../auth/prepared';
import { EffectError, messageOf } from '../../base/errors';
import type { Choice } from '../../config/application';
import { isCredentialName } from '../../effects/http/credentials';
import { toText } from '../../language/json';
import type { Value, ValueRecord } from '../../language/value';
import type { Application } from '../../loading/applications';
import type { FormField } from '../../loading/settings-form';
import type { Webhook } from '../../loading/webhooks';
import type { Host } from '../../runtime/host';
import { formDto } from '../dto';
import {
    AApplication,
    type ApplicationInstall,
    ApplicationType,
    type AProcessDto,
    AuthorizationType,
    Field,
    FieldType,
    Form,
    FormStack,
    type HttpMethods,
    type IApplicationSettings,
    type IForm,
    RequestDto,
    WebhookSubscription,
} from '../sdk';
import { type EffectsSender, sendThrough } from '../sender';
import { requestOf } from '../sender-request';
import { type InstallRecords, ownerOf } from './install-records';
import {
    AUTHORIZATION_FORM,
    authorizationFormOf,
    formValuesOf,
    grantOf,
    notAuthorised,
    setFormValues,
} from './stored-grant';

export interface ApplicationServices {
    readonly host: Host;
    readonly sender: EffectsSender;
    readonly records: InstallRecords;
}

const FIELD_TYPES: Record<FormField['type'], FieldType> = {
    text: FieldType.TEXT,
    password: FieldType.PASSWORD,
    number: FieldType.NUMBER,
    select: FieldType.SELECT_BOX,
    checkbox: FieldType.CHECKBOX,
    url: FieldType.URL,
};

function callerWith(caller: Caller, install: Install): Caller {
    return { install, send: caller.send, get: (name) => caller.get(name) };
}

function withInstall(authenticate: Authenticate | undefined, install: Install): Authenticate | undefined {
    return authenticate && ((request, caller, next) => authenticate(request, callerWith(caller, install), next));
}

/** The SDK shows only the forms that an application has now, and drops the others when it saves. */
function inOneForm(install: ApplicationInstall): ApplicationInstall {
    setFormValues(install, formValuesOf(install));
    return install;
}

function offered(choices: readonly Choice[]): Record<string, string>[] {
    return choices.map(({ value, label }) => ({ [value]: label }));
}

/** An application from the configuration, as the SDK and the admin know one. */
export class ConfiguredApplication extends AApplication {
    public constructor(
        public readonly compiled: Application,
        protected readonly services: ApplicationServices,
    ) {
        super();
        this.logoFilename = compiled.logoFile ?? '';
    }

    public getName(): string {
        return this.compiled.id;
    }

    public getPublicName(): string {
        return this.compiled.definition.name ?? this.compiled.id;
    }

    public getDescription(): string {
        return this.compiled.definition.description;
    }

    public override getInfo(): string {
        return this.compiled.definition.info;
    }

    public getAuthorizationType(): AuthorizationType {
        return AuthorizationType.BASIC;
    }

    public override getApplicationType(): ApplicationType {
        return this.compiled.webhooks.length > 0 ? ApplicationType.WEBHOOK : ApplicationType.CRON;
    }

    public override getGlobalLimits(): ReturnType<AApplication['getGlobalLimits']> {
        const { rateLimit } = this.compiled.definition;
        return rateLimit === undefined ? {} : { useLimit: true, time: rateLimit.seconds, value: rateLimit.amount };
    }

    public getFormStack(): FormStack {
        const form = new Form(AUTHORIZATION_FORM, 'Authorization');
        for (const { type, name, label = name, description, required, defaultValue, choices } of this.compiled.form
            .fields) {
            // The admin shows `true` for a password that is set.
            const shown = type === 'password' && defaultValue ? true : defaultValue;
            const field = new Field(FIELD_TYPES[type], name, label, shown ?? null, required).setDescription(
                description,
            );
            form.addField(field.setChoices(offered(choices)));
        }
        return new FormStack().addForm(form);
    }

    public override async getApplicationForms(install: ApplicationInstall): Promise<Record<string, IForm>> {
        const forms = await super.getApplicationForms(inOneForm(install));
        for (const field of forms[AUTHORIZATION_FORM]?.fields ?? []) {
            const list = this.compiled.account.choices.get(field.key);
            if (list === undefined) continue;
            // What is chosen stays on offer, or saving the form would clear it.
            const value = toText(field.value as Value);
            let choices: Choice[] = [];
            try {
                if (this.isSignedIn(install)) choices = await list(this.callerFor(this.open(install, true, true)));
                else field.description = 'The choices appear once you have signed in.';
            } catch (error) {
                field.description = this.services.host.secrets.mask(messageOf(error));
            }
            const isListed = value === '' || choices.some((choice) => choice.value === value);
            field.choices = offered(isListed ? choices : [...choices, { value, label: value }]);
        }
        return forms;
    }

    public override async saveApplicationForms(
        install: ApplicationInstall,
        settings: IApplicationSettings,
    ): Promise<ApplicationInstall> {
        const lookedUp = this.lookedUpIn(install);
        await super.saveApplicationForms(inOneForm(install), settings);
        setFormValues(install, lookedUp);
        const values = authorizationFormOf(install);
        this.compiled.form.read(values);
        // The admin sends every field, and the SDK shows a stored password as set even when it is empty.
        for (const { name, type } of this.compiled.form.fields)
            if (type === 'password' && (values[name] ?? '') === '') Reflect.deleteProperty(values, name);
        await this.afterChange(install);
        return install;
    }

    /** The form's values may now be those of another account. */
    public async afterChange(install: ApplicationInstall): Promise<void> {
        if (this.isSignedIn(install)) await this.lookUp(install);
    }

    /** Gives up the user's access at the API. */
    public async revoke(install: ApplicationInstall): Promise<void> {
        const { revoke } = this.compiled.account;
        if (revoke === undefined || !this.isSignedIn(install)) return;
        const grant = grantOf(install);
        const tokens = { accessToken: grant?.token.value ?? null, refreshToken: grant?.refreshToken ?? null };
        await revoke(this.callerFor(this.open(install, true, true)), tokens);
    }

    public isAuthorized(install: ApplicationInstall): boolean {
        const isLookedUp = Object.keys(this.lookedUpIn(install)).length === this.compiled.lookedUp.length;
        return this.isSignedIn(install) && isLookedUp && this.compiled.form.missing(formValuesOf(install)).length === 0;
    }

    public getWebhookSubscriptions(): WebhookSubscription[] {
        return this.compiled.webhooks.map(
            // The admin shows a topology for each subscription, and asks for one where there is none.
            ({ name, definition: { node, topology, trigger, parameters } }) =>
                new WebhookSubscription(name, node, trigger ?? topology, parameters),
        );
    }

    public webhook(name: string): Webhook {
        const found = this.compiled.webhooks.find((webhook) => webhook.name === name);
        if (found === undefined)
            throw new EffectError('configuration', `"${this.getName()}" no longer has the webhook "${name}".`);
        return found;
    }

    /** The SDK's own server would call this, and register a URL that the starting point does not have. */
    public getWebhookSubscribeRequestDto(): never {
        throw new EffectError('configuration', 'Configured webhooks need the listen() of orchesty-effects.');
    }

    /** A JSON request with the user's credentials, for a hand-written connector to send. */
    public async getRequestDto(
        dto: AProcessDto,
        install: ApplicationInstall,
        method: HttpMethods,
        url = '',
        data?: unknown,
    ): Promise<RequestDto> {
        const own = this.open(install, true);
        const caller = this.callerFor(own, dto);
        const base = /^https?:\/\//i.test(url) ? undefined : this.compiled.baseUrl?.(caller).href.replace(/\/$/, '');
        const target = base === undefined ? url : base + url.replace(/^(?=[^/?])/, '/');
        const json = { accept: 'application/json', 'content-type': 'application/json' };
        const request = await requestOf(new RequestDto(target, method, dto, data, json));
        const { origin, path, headers, body, tls } = await prepared(request, caller, own.authenticate);
        if (tls !== undefined)
            throw new EffectError(
                'configuration',
                `A RequestDto cannot carry the client certificate of "${this.getName()}".`,
            );
        return new RequestDto(origin + path, method, dto, body, { ...headers });
    }

    /**
     * What effects use. It throws when the install is not ready; with `isSigningIn`, settings that come from the API
     * may still be missing. A stored one can have its token renewed.
     */
    public open(install: ApplicationInstall, isStored: boolean, isSigningIn = false): Install {
        const bare = this.withoutCredentials(install, isSigningIn);
        // An effect that fetches a token must not wait for that token itself, so it gets only what comes before it.
        const granted = withInstall(this.grantedBy?.(install, isStored), bare);
        const forLogin = { ...bare, authenticate: granted };
        const own = withInstall(this.compiled.authenticate, forLogin);
        const [kept, names] = [this.compiled.authenticate?.kept, this.compiled.kept];
        const standIn = (name: string): [string, Value] => [name, formValuesOf(install)[name] ?? `stand-in-${name}`];
        return {
            ...bare,
            ...(this.services.host.offline && {
                settings: { ...bare.settings, ...Object.fromEntries(names.map(standIn)) },
            }),
            kept: kept && ((caller) => kept(callerWith(caller, forLogin))),
            authenticate: granted === undefined ? own : inTurn(granted, own),
        };
    }

    /** Masking forgets what it has not been told of for long, and newer tokens keep coming. */
    public maskCredentials(install: ApplicationInstall): void {
        this.withoutCredentials(install, true);
    }

    /** For calls that no message of ours asked for. */
    public callerFor(
        install: Install,
        dto: AProcessDto = formDto(this.getName(), install.user, crypto.randomUUID()),
    ): Caller {
        const { settings, user } = install;
        const names: ValueRecord = {
            settings,
            CaseId: dto.getHeader('correlation-id') ?? '',
            UserId: user,
            User: user,
        };
        return {
            install,
            send: (request) => sendThrough(this.services.sender, request, dto),
            get: (name) => names[name],
        };
    }

    /** Whether the API can be asked on the user's behalf. */
    protected isSignedIn(install: ApplicationInstall): boolean {
        return this.compiled.form.missing(formValuesOf(install), true).length === 0;
    }

    /** The install is about to be saved, so its token must not be renewed meanwhile. */
    protected async lookUp(install: ApplicationInstall, claims?: ValueRecord): Promise<void> {
        const { lookUp } = this.compiled.account;
        if (lookUp) setFormValues(install, await lookUp(this.callerFor(this.open(install, false, true)), claims));
    }

    protected withoutCredentials(install: ApplicationInstall, isSigningIn: boolean): Install {
        const { form, lookedUp } = this.compiled;
        const [values, found] = [formValuesOf(install), this.lookedUpIn(install)];
        const missing = form.missing(values, isSigningIn).map(({ name }) => `"${name}"`);
        if (missing.length > 0)
            throw notAuthorised(ownerOf(install), `These settings are empty: ${missing.join(', ')}.`);
        const lacking = isSigningIn ? undefined : lookedUp.find((name) => !Object.hasOwn(found, name));
        if (lacking !== undefined)
            throw notAuthorised(ownerOf(install), `The setting "${lacking}" has not been looked up. Sign in again.`);
        for (const [name, value] of Object.entries(found))
            if (isCredentialName(name)) this.services.host.secrets.addTemporary(toText(value));
        return {
            application: this.getName(),
            user: install.getUser(),
            settings: { ...form.read(values), ...found },
            authenticate: undefined,
        };
    }

    /** Adds what a user has granted, ahead of the configured authenticator. */
    protected grantedBy?(install: ApplicationInstall, isStored: boolean): Authenticate;

    private lookedUpIn(install: ApplicationInstall): ValueRecord {
        const stored = Object.entries(formValuesOf(install));
        return Object.fromEntries(
            stored.filter(([name, value]) => this.compiled.lookedUp.includes(name) && toText(value) !== ''),
        );
    }
}
