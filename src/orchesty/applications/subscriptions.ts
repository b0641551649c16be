import { randomBytes } from 'node:crypto';
import type { WebhookChoice } from '../../auth/define';
import { EffectError, messageOf } from '../../base/errors';
import { suggest } from '../../base/suggest';
import type { ApplicationDefinition } from '../../config/application';
import { ApplicationCallError } from '../../loading/application-effect';
import { hookPath } from '../../runtime/triggers/trigger';
import {
    type AApplication,
    type ApplicationInstall,
    type IWebhookApplication,
    Webhook as SdkWebhook,
    WebhookSubscription,
} from '../sdk';
import type { ApplicationServices } from './calling';
import { ConfiguredApplication } from './configured';
import { belongsTo, type Document, type Documents } from './documents';
import { openHandWritten } from './hand-written';
import { ownerOf } from './install-records';

/** What the admin asks for. Before Orchesty 3.0 it sends only `name` and `topology`. */
export interface Wanted extends WebhookChoice {
    readonly parameters?: Record<string, string>;
}

interface Subscribed extends Document, Required<Wanted> {
    readonly token: string;
    readonly webhookId: string;
    /** Set when the API was given a trigger's URL. */
    readonly triggerUrl?: string;
    /** True until the API's answer is stored. It stays so after a crash, or an outage of worker-api. */
    readonly pending?: boolean;
}

export function eventsOf(application: AApplication): WebhookSubscription[] {
    return (application as Partial<IWebhookApplication>).getWebhookSubscriptions?.() ?? [];
}

function definitionOf(application: AApplication): ApplicationDefinition | undefined {
    return application instanceof ConfiguredApplication ? application.compiled.definition : undefined;
}

/** For the editor's list of webhook nodes. */
export function describeEvents(application: AApplication): object[] {
    return eventsOf(application).map((event) => ({
        name: event.getName(),
        parameters: event.getParameters(),
        description: definitionOf(application)?.webhooks[event.getName()]?.description ?? '',
    }));
}

function newToken(): string {
    return randomBytes(25).toString('hex');
}

function fits(subscribed: Subscribed, wanted: Wanted): boolean {
    return (['name', 'topology', 'node'] as const).every((key) => !wanted[key] || wanted[key] === subscribed[key]);
}

/** One user's webhooks at one application, configured or hand-written. */
export class Subscriptions {
    public constructor(
        private readonly application: AApplication,
        private readonly install: ApplicationInstall,
        private readonly documents: Documents,
        private readonly services: ApplicationServices,
    ) {}

    /** As the application's page lists them. */
    public async overview(): Promise<object[]> {
        const events = eventsOf(this.application);
        const all = events.length === 0 ? [] : await this.stored();
        return events.map((event) => {
            const found = all.find(({ name }) => name === event.getName());
            return {
                name: event.getName(),
                default: event.getTopology() !== '',
                enabled: found !== undefined && !found.pending,
                topology: found?.topology ?? event.getTopology(),
            };
        });
    }

    /** The named event, or else each that has a topology of its own. Gives the ids of their documents. */
    public async subscribe(wanted: Wanted): Promise<string[]> {
        const events = eventsOf(this.application);
        const chosen = events.filter((event) =>
            wanted.name ? event.getName() === wanted.name : event.getTopology() !== '',
        );
        if (chosen.length === 0 && wanted.name) {
            const hint = suggest(
                wanted.name,
                events.map((event) => event.getName()),
            );
            throw new EffectError('input', `"${this.install.getName()}" has no webhook "${wanted.name}".${hint}`);
        }
        if (chosen.length === 0 && !wanted.topology)
            throw new EffectError('input', `No webhook of "${this.install.getName()}" has a "topology" of its own.`);
        const ids: string[] = [];
        for (const event of chosen) {
            const place = {
                name: event.getName(),
                topology: wanted.topology || event.getTopology(),
                node: wanted.node || event.getNode(),
            };
            if (place.topology === '')
                throw new EffectError('input', `The webhook "${place.name}" needs a "topology".`);
            const triggerUrl = this.triggerUrlOf(place.name);
            // A trigger's URL is the same whichever topology the admin names.
            const known = (await this.stored()).find(
                (subscribed) =>
                    fits(subscribed, place) ||
                    (triggerUrl !== undefined &&
                        subscribed.name === place.name &&
                        subscribed.triggerUrl === triggerUrl),
            );
            // Its token goes with it, so no event arrives twice if the API did take it.
            if (known?.pending) await this.drop(known);
            const parameters = { ...event.getParameters(), ...wanted.parameters };
            ids.push(known && !known.pending ? known._id : await this.add({ ...place, parameters }, triggerUrl));
        }
        return ids;
    }

    /** One that the API will not remove stays, marked, and fails the whole once the others have been tried. */
    public async unsubscribe(wanted: Wanted): Promise<string[]> {
        const chosen = (await this.stored()).filter((subscribed) => fits(subscribed, wanted));
        const failures: unknown[] = [];
        for (const subscribed of chosen) {
            try {
                await this.drop(subscribed);
            } catch (error) {
                failures.push(error);
                await this.documents.save('Webhook', { _id: subscribed._id, unsubscribeFailed: true });
            }
        }
        if (failures.length > 0) throw failures[0];
        return chosen.map(({ _id }) => _id);
    }

    /** For an uninstall: each URL stops starting runs, also when the API will not remove its webhook. */
    public async closeAll(): Promise<void> {
        const { application, user } = ownerOf(this.install);
        for (const subscribed of await this.stored()) {
            const { _id, name, webhookId } = subscribed;
            await this.removeAtApi(subscribed).catch((error: unknown) => {
                const warning = `The webhook "${name}" is closed here, but may still be at the API. ${messageOf(error)}`;
                this.services.host.log.warn(warning, { application, user, webhookId });
            });
            await this.remove(_id);
        }
    }

    private async stored(): Promise<Subscribed[]> {
        const { application, user, worker } = ownerOf(this.install);
        return (await this.documents.find<Subscribed>('Webhook', { apps: [application], users: [user] })).filter(
            belongsTo(worker),
        );
    }

    private async drop(subscribed: Subscribed): Promise<void> {
        await this.removeAtApi(subscribed);
        await this.remove(subscribed._id);
    }

    private isFindable(name: string): boolean {
        return definitionOf(this.application)?.webhooks[name]?.find !== undefined;
    }

    /** worker-api only marks a document as deleted, and the starting point goes on taking its token. */
    private async remove(_id: string): Promise<void> {
        await this.documents.save('Webhook', { _id, token: newToken() });
        await this.documents.remove('Webhook', _id);
    }

    /** The document comes first, since an API may call the URL before it answers. */
    private async add(wanted: Required<Wanted>, triggerUrl: string | undefined): Promise<string> {
        const { application, user, worker } = ownerOf(this.install);
        const token = newToken();
        const url = triggerUrl ?? this.urlOf({ ...wanted, token });
        const fields = {
            ...wanted,
            application,
            user,
            sdk: worker,
            token,
            triggerUrl,
            webhookId: '',
            pending: true,
            unsubscribeFailed: false,
            deleted: false,
            created: new Date(),
        };
        await this.documents.save('Webhook', fields);
        const _id = (await this.stored()).find((subscribed) => subscribed.token === token)?._id;
        if (_id === undefined) throw new EffectError('store', 'worker-api did not keep the webhook.');
        const webhookId = await this.addAtApi(wanted, url).catch(async (error: unknown) => {
            // It stays pending, so that the next try looks for it at the API.
            const mayExist = error instanceof ApplicationCallError && error.isUncertain && this.isFindable(wanted.name);
            if (!mayExist) await this.remove(_id);
            throw error;
        });
        await this.documents.save('Webhook', { _id, webhookId, pending: false });
        return _id;
    }

    private triggerUrlOf(name: string): string | undefined {
        const { application, install, services } = this;
        const trigger = application instanceof ConfiguredApplication ? application.webhook(name).trigger : undefined;
        if (trigger === undefined) return undefined;
        const { callbackUrl } = services.host.settings;
        if (callbackUrl === undefined)
            throw new EffectError('configuration', `The webhook "${name}" needs CALLBACK_URL, which is not set.`);
        return callbackUrl + hookPath(trigger.id, trigger.application && encodeURIComponent(install.getUser()));
    }

    /** The SDK's own URL starts with /webhook and lacks /run, and the starting point answers it with 404. */
    private urlOf({ topology, node, token }: Pick<Subscribed, 'topology' | 'node' | 'token'>): string {
        const own = definitionOf(this.application)?.webhookBaseUrl;
        const base = own?.replace(/\/+$/, '') ?? this.services.host.settings.startingPointUrl;
        if (base === undefined)
            throw new EffectError('configuration', 'Webhooks need STARTING_POINT_URL, which is not set.');
        this.services.host.secrets.addTemporary(token);
        return `${base}/topologies/${encodeURIComponent(topology)}/nodes/${encodeURIComponent(node)}/token/${token}/run`;
    }

    private async addAtApi({ name, node, topology, parameters }: Required<Wanted>, url: string): Promise<string> {
        const { application, install } = this;
        if (application instanceof ConfiguredApplication)
            return application.webhook(name).subscribe(application.callerOf(install), { ...parameters, url });
        const own = application as unknown as IWebhookApplication;
        const event = new WebhookSubscription(name, node, topology, parameters);
        const request = await Promise.resolve(own.getWebhookSubscribeRequestDto(install, event, url));
        // Applications pass on whatever the API gave, and the platform expects text.
        const id: unknown = own.processWebhookSubscribeResponse(await this.services.sender.send(request), install);
        return String(id);
    }

    private async removeAtApi(subscribed: Subscribed): Promise<void> {
        const { application, install } = this;
        // One that was cut short has no id, so only a webhook with `find` can be removed.
        if (subscribed.pending && !this.isFindable(subscribed.name)) return;
        if (application instanceof ConfiguredApplication) {
            const url = subscribed.triggerUrl ?? this.urlOf(subscribed);
            const values = { ...subscribed.parameters, id: subscribed.webhookId, url };
            await application.webhook(subscribed.name).unsubscribe(application.callerOf(install), values);
            return;
        }
        // It masks the credentials, and throws rather than let the application build a URL of empty settings.
        openHandWritten(application, install, this.services.host.secrets);
        const own = application as unknown as IWebhookApplication;
        const webhook = Object.assign(new SdkWebhook(), subscribed);
        const request = await Promise.resolve(own.getWebhookUnsubscribeRequestDto(install, webhook));
        if (!own.processWebhookUnsubscribeResponse(await this.services.sender.send(request))) {
            throw new EffectError('value', `The API did not remove the webhook "${subscribed.name}".`);
        }
    }
}
