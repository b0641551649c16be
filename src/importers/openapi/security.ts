import {
    basicAuthenticator,
    certificateAuthenticator,
    combinedAuthenticator,
    tokenAuthenticator,
} from '../authenticators';
import { type DraftRecord, unlessEmpty } from '../layout';
import { camelCase, UniqueNames } from '../names';
import { literal } from '../pieces';
import { isHeaderName } from '../http';
import type { Part } from './part';
import { isAbsoluteUrl, resolveUrl } from './servers';
import type { Variables } from './variables';

/** From the best for a worker with nobody at the keyboard to the worst. */
const KINDS = [
    'key',
    'bearer',
    'clientCredentials',
    'basic',
    'certificate',
    'authorizationCode',
    'cookie',
    'token',
    'other',
] as const;
type Kind = (typeof KINDS)[number];

/** What an operation's credentials are. */
export interface Access {
    /** The name of its authenticator. */
    readonly name: string | undefined;
    /** The parameters that the authenticator fills, as `header x-key`. */
    readonly fills: ReadonlySet<string>;
}

function flowOf(scheme: Part, name: 'clientCredentials' | 'authorizationCode'): Part {
    const swaggerName = name === 'clientCredentials' ? 'application' : 'accessCode';
    return scheme.text('flow') === swaggerName ? scheme : scheme.at('flows').at(name);
}

function kindOf(scheme: Part): Kind {
    const type = (scheme.text('type') === 'http' ? scheme.text('scheme') : scheme.text('type'))?.toLowerCase();
    if (type === 'basic' || type === 'bearer') return type;
    if (type === 'mutualtls') return 'certificate';
    if (type === 'apikey') {
        const [place, name] = [scheme.text('in'), scheme.text('name')];
        if (name === undefined || (place !== 'query' && !isHeaderName(name))) return 'other';
        return place === 'cookie' ? 'cookie' : 'key';
    }
    if (type !== 'oauth2' && type !== 'openidconnect') return 'other';
    return (
        (['clientCredentials', 'authorizationCode'] as const).find((flow) => flowOf(scheme, flow).text('tokenUrl')) ??
        'token'
    );
}

/** Chooses each operation's credentials, and writes the authenticators of those chosen. */
export class Security {
    private readonly schemes: Part;
    private readonly names = new UniqueNames();
    private readonly used = new Map<string, { name: string; scopes: Set<string>; requirement: Part }>();
    private readonly combinations = new Map<string, string[]>();

    public constructor(
        private readonly root: Part,
        private readonly api: string,
    ) {
        this.schemes =
            root.raw('swagger') === undefined
                ? root.at('components').at('securitySchemes')
                : root.at('securityDefinitions');
    }

    public accessOf(operation: Part): Access {
        const alternatives = (operation.raw('security') === undefined ? this.root : operation).at('security').items();
        const cost = (requirement: Part): number => {
            const ranks = requirement.keys().map((key) => KINDS.indexOf(kindOf(this.schemes.at(key))));
            // No credentials at all beat only those that cannot be expressed.
            return ranks.length === 0 ? KINDS.length - 1 : Math.max(...ranks) + ranks.length / 100;
        };
        const [chosen] = alternatives.toSorted((left, right) => cost(left) - cost(right));
        const keys = chosen?.keys() ?? [];
        const members = chosen === undefined ? [] : keys.map((key) => this.use(key, chosen)).sort();
        const name =
            members.length < 2
                ? members[0]
                : [this.api, members.map((member) => member.slice(this.api.length + 1)).join('-and-')].join('.');
        if (name !== undefined && members.length > 1) this.combinations.set(name, members);
        const places = keys
            .map((key) => this.schemes.at(key))
            .map((scheme) => `${scheme.text('in') ?? 'header'} ${scheme.text('name') ?? 'authorization'}`);
        return { name, fills: new Set(places.map((place) => place.toLowerCase())) };
    }

    public authenticators(variables: Variables, baseUrl: string): DraftRecord {
        const kinds = [...this.used.keys()].map((key) => kindOf(this.schemes.at(key)));
        const singles = Array.from(this.used, ([key, { name, scopes, requirement }], index) => {
            const scheme = this.schemes.at(key);
            // A scheme's name goes into its variables only when that is needed to tell them apart.
            const isAlone =
                kinds.filter((kind) => variableGroup(kind) === variableGroup(kinds[index] ?? 'other')).length === 1;
            const definition = define(scheme.exists ? scheme : requirement.at(key), [...scopes], {
                variables,
                baseUrl,
                label: isAlone ? [] : [key],
            });
            return [name, definition] as const;
        });
        const combined = Array.from(
            this.combinations,
            ([name, members]) => [name, combinedAuthenticator(members)] as const,
        );
        return Object.fromEntries([...singles, ...combined]);
    }

    /** Schemes that the document defines but no operation asks for. */
    public noteUnused(): void {
        if (this.used.size === 0 && this.schemes.keys().length > 0)
            this.schemes.note('No imported operation asks for these security schemes, so none is used.');
    }

    private use(key: string, requirement: Part): string {
        const entry = this.used.get(key) ?? {
            name: this.names.take(`${this.api}.${camelCase(key) || 'key'}`),
            scopes: new Set<string>(),
            requirement,
        };
        for (const scope of requirement.words(key)) entry.scopes.add(scope);
        this.used.set(key, entry);
        return entry.name;
    }
}

function variableGroup(kind: Kind): Kind {
    return kind === 'token' ? 'bearer' : kind === 'authorizationCode' ? 'clientCredentials' : kind;
}

interface Setting {
    readonly variables: Variables;
    readonly baseUrl: string;
    readonly label: string[];
}

function define(scheme: Part, scopes: string[], { variables, baseUrl, label }: Setting): DraftRecord {
    const secret = (name: string): string => variables.required(...label, name);
    const kind = kindOf(scheme);
    switch (kind) {
        case 'key':
            return tokenAuthenticator(secret('api key'), {
                [scheme.text('in') === 'query' ? 'queryParameter' : 'header']: scheme.text('name'),
            });
        case 'cookie':
            return tokenAuthenticator(secret('cookie'), { cookie: scheme.text('name') });
        case 'basic':
            return basicAuthenticator(secret('username'), secret('password'));
        case 'certificate':
            return certificateAuthenticator({ certificate: secret('certificate') });
        case 'clientCredentials':
        case 'authorizationCode': {
            const url = resolveUrl(flowOf(scheme, kind).text('tokenUrl') ?? '', baseUrl);
            const refreshUrl = kind === 'authorizationCode' ? flowOf(scheme, kind).text('refreshUrl') : undefined;
            const tokenUrl = refreshUrl === undefined ? url : resolveUrl(refreshUrl, baseUrl);
            if (kind === 'authorizationCode')
                scheme.note('This OAuth2 flow needs a person to consent once. Set the refresh token that it gives.');
            return {
                type: 'HttpOAuth2Authenticator',
                tokenUrl: isAbsoluteUrl(tokenUrl.replace(/\?.*/, ''))
                    ? variables.overriding(tokenUrl, ...label, 'token url')
                    : secret('token url'),
                clientId: secret('client id'),
                clientSecret: secret('client secret'),
                ...(kind === 'authorizationCode'
                    ? { refreshToken: secret('refresh token') }
                    : { scopes: unlessEmpty(scopes.map(literal)) }),
            };
        }
        case 'token':
            scheme.note(
                'The worker cannot obtain a token by this flow, so it sends a fixed one, which you must set and renew.',
            );
            return tokenAuthenticator(secret('token'));
        case 'bearer':
            return tokenAuthenticator(secret('token'));
        case 'other':
            scheme.note(
                'This security scheme is not defined, or has no built-in authenticator. A fixed Authorization header stands in for it.',
            );
            return tokenAuthenticator(secret('authorization'), { header: 'Authorization' });
    }
}
