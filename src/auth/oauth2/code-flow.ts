import { hash } from 'node:crypto';
import { z } from 'zod';
import { template } from '../../config/fields';
import type { Scope } from '../../language/scope';
import type { ValueRecord } from '../../language/value';
import { type Authenticate, type AuthenticatorContext, type Caller, CredentialsError } from '../define';
import { compileTokenSender, type TokenSender } from '../renewal';
import { asCredentialsError, TokenSlot } from '../token-cache';
import { compileTrustedUrl } from '../url';
import { clientAuthenticationKey, endpointKeys, type Grant, renderAll, TokenEndpoint } from './endpoint';
import { type GrantStore, isFresh, Refresher } from './refresher';

/** The `oauth2` of an application. */
export const codeFlowSchema = z.strictObject({
    authorizeUrl: template().describe('The page where a user gives consent.'),
    authorizeParameters: z
        .record(z.string(), template())
        .default({})
        .describe('More query parameters for that page, such as "access_type".'),
    pkce: z.boolean().default(false).describe('Adds a code challenge (RFC 7636).'),
    keep: z
        .array(z.string())
        .default([])
        .describe('Fields of the token reply or the redirect that become $(settings.name).'),
    ...endpointKeys,
    clientId: template().optional().describe("The client's id. Default: each user enters one."),
    clientSecret: endpointKeys.clientSecret.describe("The client's secret. Default: each user enters one."),
    clientAuthentication: clientAuthenticationKey
        .default('body')
        .describe('Where the secret goes: the body, a Basic header, or nowhere for a public client.'),
});

/** One user's way to the consent page and back. */
export interface Consent {
    readonly redirectUri: string;
    readonly verifier: string;
}

/** The OAuth2 authorisation code flow. Each user's grant is kept by the host. */
export class CodeFlow {
    private readonly endpoint: TokenEndpoint;
    private readonly sender: TokenSender;
    private readonly refresher: Refresher;
    private readonly consentPage: (caller: Scope) => URL;

    public constructor(
        private readonly options: z.output<typeof codeFlowSchema>,
        private readonly context: AuthenticatorContext,
    ) {
        this.endpoint = new TokenEndpoint(options, context);
        this.sender = compileTokenSender(options, context);
        this.refresher = new Refresher(context);
        this.consentPage = compileTrustedUrl(options.authorizeUrl, context.site.at('authorizeUrl'));
    }

    public authorizeUrl(caller: Scope, { redirectUri, verifier }: Consent, state: string): string {
        const url = this.consentPage(caller);
        const query = {
            response_type: 'code',
            client_id: this.endpoint.clientId(caller),
            redirect_uri: redirectUri,
            ...this.endpoint.scopeField(caller),
            ...(this.options.pkce && {
                code_challenge: hash('sha256', verifier, 'base64url'),
                code_challenge_method: 'S256',
            }),
            ...renderAll(this.options.authorizeParameters, caller),
            state,
        };
        for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
        return url.href;
    }

    /** `redirect` is the query that the provider sent the user back with. */
    public async exchange(caller: Caller, consent: Consent, code: string, redirect: ValueRecord): Promise<Grant> {
        const proof = this.options.pkce && { code_verifier: consent.verifier };
        try {
            return await this.ask(
                caller,
                { grant_type: 'authorization_code', code, redirect_uri: consent.redirectUri, ...proof },
                redirect,
            );
        } catch (error) {
            throw asCredentialsError(error, this.context.name);
        }
    }

    /** A grant with another access token than `refused`, from the provider unless someone else has just got one. */
    public renew(caller: Caller, store: GrantStore, refused: string | undefined): Promise<Grant> {
        return this.refresher.renew(
            store,
            (grant) => isFresh(grant, refused),
            ({ refreshToken, details }) => {
                if (refreshToken !== undefined)
                    return this.ask(caller, { grant_type: 'refresh_token', refresh_token: refreshToken }, details);
                throw new CredentialsError(
                    'There is no refresh token, so the user must authorise the application again.',
                    false,
                );
            },
        );
    }

    /** Sends with one user's access token, starting from `grant`. Without a store it is never renewed. */
    public authenticator(grant: Grant, store: GrantStore | undefined): Authenticate {
        const { sender } = this;
        if (store === undefined) {
            return (request, _caller, next) => sender.once(request, next, grant.token.value);
        }
        // With nothing to replace it, a token is used for as long as the API takes it.
        const slot = new TokenSlot(
            this.context.name,
            grant.refreshToken === undefined ? { ...grant.token, renewAt: Infinity } : grant.token,
        );
        return (request, caller, next) =>
            sender.renewing(request, next, slot, async (refused) => (await this.renew(caller, store, refused)).token);
    }

    /** The fields that `keep` names. */
    public kept(fields: ValueRecord): ValueRecord {
        return Object.fromEntries(Object.entries(fields).filter(([name]) => this.options.keep.includes(name)));
    }

    private async ask(caller: Caller, fields: Record<string, string>, earlier: ValueRecord): Promise<Grant> {
        const grant = await this.endpoint.ask(caller, fields);
        return { ...grant, details: { ...this.kept(earlier), ...this.kept(grant.details) } };
    }
}
