import { existsSync } from 'node:fs';
import type { Authenticate } from '../auth/define';
import { CodeFlow, codeFlowSchema } from '../auth/oauth2/code-flow';
import { compileTrustedUrl } from '../auth/url';
import { type ApplicationDefinition, applicationSchema, type FieldDefinition } from '../config/application';
import { fieldIn } from '../config/normalise';
import { type Entry, Named, type Sections } from '../config/sections';
import type { Site } from '../config/site';
import { toText } from '../language/json';
import type { Scope } from '../language/scope';
import { isRecord, type Value, type ValueRecord } from '../language/value';
import { type AccountCalls, compileAccountCalls } from './account';
import type { Authenticators } from './authenticators';
import type { Surroundings } from './effect';
import { NODE_NAME } from '../config/names';
import { checkSettingName, SettingsForm } from './settings-form';
import { compileWebhook, type Webhook } from './webhooks';

/** A configured application, for the host to serve. */
export interface Application {
    readonly id: string;
    readonly definition: ApplicationDefinition;
    readonly form: SettingsForm;
    readonly logoFile: string | undefined;
    readonly baseUrl: ((caller: Scope) => URL) | undefined;
    readonly authenticate: Authenticate | undefined;
    /** The names that the authenticator keeps from its login. */
    readonly kept: readonly string[];
    /** The names that `lookUp` keeps in the install. */
    readonly lookedUp: readonly string[];
    readonly account: AccountCalls;
    readonly oauth2: CodeFlow | undefined;
    readonly webhooks: readonly Webhook[];
}

/** What effects need to know of an application before it is compiled, since it has effects of its own. */
interface Outline {
    readonly definition: ApplicationDefinition;
    readonly form: SettingsForm;
    readonly settings: readonly string[];
    readonly kept: readonly string[];
    readonly lookedUp: readonly string[];
}

/** The SDK's names for what an OAuth2 install stores beside the form's values. */
const OAUTH2_RESERVED = ['token', 'redirect_url', 'frontend_redirect_url', 'consent'];
const CLIENT_FIELDS = [
    { key: 'clientId', name: 'client_id', type: 'text', label: 'Client ID' },
    { key: 'clientSecret', name: 'client_secret', type: 'password', label: 'Client secret' },
] as const;

/** The parts of the client that the configuration leaves to each user. */
function clientFields(oauth2: Value | undefined): (typeof CLIENT_FIELDS)[number][] {
    if (!isRecord(oauth2)) return [];
    const isPublic = toText(fieldIn(oauth2, 'clientAuthentication')).toLowerCase() === 'none';
    return CLIENT_FIELDS.slice(0, isPublic ? 1 : 2).filter(({ key }) => fieldIn(oauth2, key) === undefined);
}

/** The `applications` section, compiled. */
export class Applications {
    public readonly configured: Application[] = [];
    /** Set by `useSettings`. */
    public supplied: ValueRecord | undefined;
    private readonly outlines = new Map<Entry, Outline | undefined>();
    private readonly known = new Named<{ id: string; entry?: Entry }>('application');

    public constructor(
        private readonly sections: Sections,
        private readonly authenticators: Authenticators,
        private readonly around: Surroundings,
        /** The names of hand-written applications; undefined when the host may still add some. */
        private readonly handWritten: readonly string[] | undefined,
    ) {
        for (const id of handWritten ?? []) this.known.set(id, { id });
        for (const entry of sections.applications.values()) {
            const { id, site } = entry;
            if (this.known.get(id) !== undefined)
                site.error(`"${id}" is the name of a hand-written application.`, 'key');
            if (!NODE_NAME.test(id))
                site.error(`"${id}" cannot name an application. Use only A-Z, a-z, 0-9, ".", "_" and "-".`, 'key');
            this.known.set(id, { id, entry });
        }
    }

    /**
     * For local use: from now on every user has every application installed with these values, and worker-api is
     * not asked. An OAuth2 application takes its token from `accessToken`.
     */
    public useSettings(values: ValueRecord): void {
        this.supplied = values;
    }

    /** Compiles every application, so that each mistake is reported. */
    public compileAll(): void {
        for (const entry of this.sections.applications.values()) {
            const outline = this.outlineOf(entry);
            if (outline !== undefined) this.configured.push(this.compile(entry, outline));
        }
    }

    public named(name: string, site: Site): { id: string; settings: readonly string[] } {
        const { id = name, entry } =
            (this.handWritten === undefined ? this.known.get(name) : this.known.find(name, site)) ?? {};
        return { id, settings: (entry && this.outlineOf(entry)?.settings) ?? [] };
    }

    private outlineOf(entry: Entry): Outline | undefined {
        if (!this.outlines.has(entry)) {
            const definition = entry.site.read(applicationSchema, entry.raw);
            this.outlines.set(entry, definition && this.outline(definition, entry.site));
        }
        return this.outlines.get(entry);
    }

    private outline(definition: ApplicationDefinition, site: Site): Outline {
        const { oauth2, authentication } = definition;
        const fields: Record<string, FieldDefinition> = {};
        for (const { name, type, label } of clientFields(oauth2))
            fields[name] = { type, label, description: '', required: true, choices: [] };
        const reserved = oauth2 === undefined ? [] : OAUTH2_RESERVED;
        const form = new SettingsForm(
            { ...fields, ...definition.settings },
            reserved,
            site.at('settings'),
            this.around.host.secrets,
        );
        const granted = [fieldIn(oauth2, 'keep') ?? []].flat().map(toText);
        const kept = this.keptBy(authentication);
        const others = [...form.fields.map(({ name }) => name), ...granted, ...kept];
        const lookedUp = Object.keys(definition.lookUp?.keep ?? {});
        for (const name of lookedUp) {
            const place = site.at('lookUp', 'keep', name);
            checkSettingName(name, reserved, place);
            if (others.includes(name)) place.error(`There is already a setting "${name}".`, 'key');
        }
        return { definition, form, kept, lookedUp, settings: [...others, ...lookedUp] };
    }

    /** The names under an authenticator's `keep`, and under that of each one that it may choose or combines. */
    private keptBy(given: Value | undefined, seen: readonly Value[] = []): string[] {
        const raw = typeof given === 'string' ? this.sections.authentication.get(given)?.raw : given;
        const [keep, offered] = [fieldIn(raw, 'keep'), fieldIn(raw, 'authenticators')];
        if (isRecord(keep)) return Object.keys(keep);
        // One that names itself is reported where it is compiled.
        if (raw === undefined || seen.includes(raw)) return [];
        const inner = isRecord(offered) ? Object.values(offered) : [offered ?? []].flat();
        return inner.flatMap((one) => this.keptBy(one, [...seen, raw]));
    }

    private compile({ id, site: place }: Entry, { definition, form, settings, kept, lookedUp }: Outline): Application {
        const { authenticators } = this;
        const { authentication, baseUrl, logo } = definition;
        const { site } = authenticators.contextFor(id, place, settings);
        const logoFile = logo === undefined ? undefined : site.resolvePath(logo);
        if (logoFile !== undefined && !existsSync(logoFile)) site.at('logo').warn(`There is no file ${logoFile}.`);
        return {
            id,
            definition,
            form,
            kept,
            lookedUp,
            account: compileAccountCalls(id, definition, site, authenticators),
            logoFile,
            baseUrl:
                baseUrl === undefined
                    ? undefined
                    : compileTrustedUrl(site.at('baseUrl').template(baseUrl), site.at('baseUrl')),
            authenticate:
                authentication === undefined
                    ? undefined
                    : authenticators.given(id, authentication, site.at('authentication'), settings),
            oauth2:
                definition.oauth2 === undefined
                    ? undefined
                    : this.codeFlow(id, definition.oauth2, site.at('oauth2'), settings),
            webhooks: Object.entries(definition.webhooks).map(([name, webhook]) =>
                compileWebhook(id, name, webhook, site.at('webhooks', name), authenticators),
            ),
        };
    }

    private codeFlow(id: string, raw: Value, site: Site, settings: readonly string[]): CodeFlow | undefined {
        const context = this.authenticators.contextFor(id, site, settings);
        const fromForm = Object.fromEntries(clientFields(raw).map(({ key, name }) => [key, `$(settings.${name})`]));
        const options = context.site.read(codeFlowSchema, isRecord(raw) ? { ...fromForm, ...raw } : raw);
        return options && new CodeFlow(options, context);
    }
}
