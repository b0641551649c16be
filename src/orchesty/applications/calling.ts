import { inTurn } from '../../auth/combined';
import type { Authenticate, Caller, Install } from '../../auth/define';
import { prepared } from '../../auth/prepared';
import { EffectError } from '../../base/errors';
import { isCredentialName } from '../../effects/http/credentials';
import { toText } from '../../language/json';
import type { Value, ValueRecord } from '../../language/value';
import type { Application } from '../../loading/applications';
import type { Host } from '../../runtime/host';
import { formDto } from '../dto';
import { AApplication, type ApplicationInstall, type AProcessDto, type HttpMethods, RequestDto } from '../sdk';
import { type EffectsSender, sendThrough } from '../sender';
import { requestOf } from '../sender-request';
import { type InstallRecords, ownerOf } from './install-records';
import { formValuesOf, grantOf, notAuthorised, setFormValues } from './stored-grant';

export interface ApplicationServices {
    readonly host: Host;
    readonly sender: EffectsSender;
    readonly records: InstallRecords;
}

function callerWith(caller: Caller, install: Install): Caller {
    return { install, send: caller.send, get: (name) => caller.get(name) };
}

function withInstall(authenticate: Authenticate | undefined, install: Install): Authenticate | undefined {
    return authenticate && ((request, caller, next) => authenticate(request, callerWith(caller, install), next));
}

/** The part of a configured application that calls its API with a user's settings and credentials. */
export abstract class CallingApplication extends AApplication {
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

    /** Gives up the user's access at the API. */
    public async revoke(install: ApplicationInstall): Promise<void> {
        const { revoke } = this.compiled.account;
        if (revoke === undefined || !this.isSignedIn(install)) return;
        const grant = grantOf(install);
        const tokens = { accessToken: grant?.token.value ?? null, refreshToken: grant?.refreshToken ?? null };
        await revoke(this.callerOf(install, true), tokens);
    }

    public isAuthorized(install: ApplicationInstall): boolean {
        const isLookedUp = Object.keys(this.lookedUpIn(install)).length === this.compiled.lookedUp.length;
        return this.isSignedIn(install) && isLookedUp && this.compiled.form.missing(formValuesOf(install)).length === 0;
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
    public callerOf(stored: ApplicationInstall, isSigningIn = false): Caller {
        return this.callerFor(this.open(stored, true, isSigningIn));
    }

    protected callerFor(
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

    protected lookedUpIn(install: ApplicationInstall): ValueRecord {
        const stored = Object.entries(formValuesOf(install));
        return Object.fromEntries(
            stored.filter(([name, value]) => this.compiled.lookedUp.includes(name) && toText(value) !== ''),
        );
    }
}
