import { randomBytes } from 'node:crypto';
import type { Authenticate, Caller, Install } from '../../auth/define';
import { claimsOf } from '../../auth/lifetime';
import type { CodeFlow, Consent } from '../../auth/oauth2/code-flow';
import { EffectError } from '../../base/errors';
import { toText } from '../../language/json';
import { getField } from '../../language/value';
import type { Application } from '../../loading/applications';
import { type ApplicationInstall, AuthorizationType, Field, FieldType, type IForm } from '../sdk';
import type { ApplicationServices } from './calling';
import { ConfiguredApplication } from './configured';
import { ownerOf } from './install-records';
import { readState, stateOf } from './state';
import {
    AUTHORIZATION_FORM,
    formValuesOf,
    grantOf,
    grantStoreOf,
    notAuthorised,
    setFormValues,
    setGrant,
} from './stored-grant';

const CONSENT_WITHIN_MS = 3_600_000;

/** It has the methods of the SDK's `IOAuth2Application`, but none of its provider, which logs what fails. */
export class ConfiguredOAuth2Application extends ConfiguredApplication {
    public constructor(
        compiled: Application,
        private readonly flow: CodeFlow,
        services: ApplicationServices,
    ) {
        super(compiled, services);
    }

    public override getAuthorizationType(): AuthorizationType {
        return AuthorizationType.OAUTH2;
    }

    /** Only an authorisation changes the account. */
    public override afterChange(): Promise<void> {
        return Promise.resolve();
    }

    public override async getApplicationForms(install: ApplicationInstall): Promise<Record<string, IForm>> {
        const forms = await super.getApplicationForms(install);
        const field = new Field(
            FieldType.TEXT,
            'redirect_url',
            'Redirect URL',
            this.redirectUri() ?? 'BACKEND_URL is not set.',
        );
        forms[AUTHORIZATION_FORM]?.fields.push(field.setReadOnly(true).toArray());
        return forms;
    }

    /** The first step of an authorisation, and the only one after which the SDK saves the install. */
    public setFrontendRedirectUrl(install: ApplicationInstall, url: string): void {
        const [nonce, verifier] = [randomBytes(16).toString('hex'), randomBytes(32).toString('base64url')];
        const until = new Date(Date.now() + CONSENT_WITHIN_MS).toISOString();
        setFormValues(install, { frontend_redirect_url: url, consent: { nonce, verifier, until } });
    }

    public getFrontendRedirectUrl(install: ApplicationInstall): string {
        return toText(formValuesOf(install).frontend_redirect_url);
    }

    public authorize(install: ApplicationInstall): string {
        const consent = this.consentOf(install);
        return this.flow.authorizeUrl(this.clientOf(install), consent, stateOf(ownerOf(install), consent.nonce));
    }

    /** The SDK's `state` can be guessed, which lets a stranger attach his own account. Ours holds a nonce. */
    public async setAuthorizationToken(
        install: ApplicationInstall,
        query: Record<string, string | undefined>,
    ): Promise<void> {
        const consent = this.consentOf(install);
        const { state = '', code, error = 'no code' } = query;
        if (readState(state).nonce !== consent.nonce) {
            throw new EffectError(
                'input',
                'The "state" is not that of the latest authorisation. Start again in the admin.',
            );
        }
        if (!code)
            throw new EffectError(
                'input',
                `The provider did not authorise "${this.getName()}" (${error.slice(0, 100)}).`,
            );
        // The platform passes the query on unencoded, and a code has no spaces.
        setGrant(
            install,
            await this.flow.exchange(
                this.clientOf(install),
                consent,
                code.replaceAll(' ', '+'),
                query as Record<string, string>,
            ),
        );
        setFormValues(install, { consent: '' });
        await this.lookUp(install, claimsOf(this.getAccessToken(install)));
    }

    /** For the platform's refresh topology, which saves `install` afterwards. */
    public async refreshAuthorization(install: ApplicationInstall): Promise<ApplicationInstall> {
        const { records } = this.services;
        const grant = grantOf(install);
        if (grant?.refreshToken !== undefined)
            await this.flow.renew(this.clientOf(install), grantStoreOf(install, records), grant.token.value);
        const latest = await records.load(ownerOf(install));
        return install.setSettings(latest.getSettings()).setExpires(latest.getExpires()).setEnabled(latest.isEnabled());
    }

    public getAccessToken(install: ApplicationInstall): string {
        const grant = grantOf(install);
        if (grant === undefined) throw notAuthorised(ownerOf(install));
        return grant.token.value;
    }

    protected override isSignedIn(install: ApplicationInstall): boolean {
        return super.isSignedIn(install) && grantOf(install) !== undefined;
    }

    protected override withoutCredentials(install: ApplicationInstall, isSigningIn: boolean): Install {
        const grant = grantOf(install);
        const bare = super.withoutCredentials(install, isSigningIn || grant === undefined);
        for (const text of [grant?.token.value, grant?.refreshToken])
            this.services.host.secrets.addTemporary(text ?? '');
        return { ...bare, settings: { ...bare.settings, ...this.flow.kept(grant?.details ?? {}) } };
    }

    protected override grantedBy(install: ApplicationInstall, isStored: boolean): Authenticate {
        const { records } = this.services;
        const grant = grantOf(install);
        if (grant === undefined)
            throw notAuthorised(ownerOf(install), isStored ? undefined : 'Give its "accessToken" with the settings.');
        return this.flow.authenticator(grant, isStored ? grantStoreOf(install, records) : undefined);
    }

    private clientOf(install: ApplicationInstall): Caller {
        return this.callerFor(this.withoutCredentials(install, true));
    }

    private redirectUri(): string | undefined {
        const { backendUrl } = this.services.host.settings;
        return backendUrl && `${backendUrl}/api/applications/authorize/token`;
    }

    private consentOf(install: ApplicationInstall): Consent & { nonce: string } {
        const redirectUri = this.redirectUri();
        if (redirectUri === undefined)
            throw new EffectError('configuration', 'Authorising needs BACKEND_URL, which is not set.');
        const part = (name: string): string => toText(getField(formValuesOf(install).consent, name));
        if (!(Date.parse(part('until')) > Date.now()))
            throw new EffectError(
                'input',
                `No authorisation of "${this.getName()}" is under way. Start one in the admin.`,
            );
        return { redirectUri, nonce: part('nonce'), verifier: part('verifier') };
    }
}
