import { EffectError, messageOf } from '../../base/errors';
import type { Choice } from '../../config/application';
import { toText } from '../../language/json';
import type { Value } from '../../language/value';
import type { FormField } from '../../loading/settings-form';
import type { Webhook } from '../../loading/webhooks';
import {
    type ApplicationInstall,
    ApplicationType,
    AuthorizationType,
    Field,
    FieldType,
    Form,
    FormStack,
    type IApplicationSettings,
    type IForm,
    WebhookSubscription,
} from '../sdk';
import { CallingApplication } from './calling';
import { AUTHORIZATION_FORM, authorizationFormOf, formValuesOf, setFormValues } from './stored-grant';

const FIELD_TYPES: Record<FormField['type'], FieldType> = {
    text: FieldType.TEXT,
    password: FieldType.PASSWORD,
    number: FieldType.NUMBER,
    select: FieldType.SELECT_BOX,
    checkbox: FieldType.CHECKBOX,
    url: FieldType.URL,
};

/** The SDK shows only the forms that an application has now, and drops the others when it saves. */
function inOneForm(install: ApplicationInstall): ApplicationInstall {
    setFormValues(install, formValuesOf(install));
    return install;
}

function offered(choices: readonly Choice[]): Record<string, string>[] {
    return choices.map(({ value, label }) => ({ [value]: label }));
}

/** An application from the configuration, as the admin knows one: its description, form and webhooks. */
export class ConfiguredApplication extends CallingApplication {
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

    public override getGlobalLimits(): ReturnType<CallingApplication['getGlobalLimits']> {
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
                if (this.isSignedIn(install)) choices = await list(this.callerOf(install, true));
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
}
