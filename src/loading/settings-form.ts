import { EffectError } from '../base/errors';
import type { Secrets } from '../base/secrets';
import { choices } from '../base/suggest';
import { isHttpUrl } from '../base/url';
import type { FieldDefinition } from '../config/application';
import type { Site } from '../config/site';
import { isCredentialName } from '../effects/http/credentials';
import { toText } from '../language/json';
import { getField, numberFrom, type Value, type ValueRecord } from '../language/value';

export interface FormField extends FieldDefinition {
    readonly name: string;
}

const SETTING_NAME = /^[A-Za-z][\w-]*$/;

function isSecret({ type, name }: FormField): boolean {
    return type === 'password' || (type === 'text' && isCredentialName(name));
}

/** The admin sends every value as text. Undefined means that the field is empty. */
function valueOf(field: FormField, given: Value | undefined): Value | undefined {
    const typed = toText(given);
    const text = (field.type === 'password' ? typed : typed.trim()) || (field.defaultValue ?? '');
    if (field.type === 'checkbox') return /^(?:true|1|yes|on)$/i.test(text);
    if (text === '') return undefined;
    const refuse = (requirement: string): never => {
        throw new EffectError('configuration', `The setting "${field.name}" must be ${requirement}.`);
    };
    switch (field.type) {
        case 'number':
            return numberFrom(text) ?? refuse('a number');
        case 'select':
            return field.choicesFrom !== undefined || field.choices.some(({ value }) => value === text)
                ? text
                : refuse(choices(field.choices.map(({ value }) => value)));
        case 'url':
            // So that "$(settings.url)/orders" has one slash.
            return isHttpUrl(text)
                ? text.replace(/(?<!\/)\/+$/, '')
                : refuse('a URL that starts with http:// or https://');
        default:
            return text;
    }
}

/** `reserved` are names under which something else is stored. */
export function checkSettingName(name: string, reserved: readonly string[], site: Site): void {
    if (!SETTING_NAME.test(name))
        site.error(`"${name}" cannot name a setting. Use letters, digits, "_" and "-".`, 'key');
    if (reserved.includes(name))
        site.error(`An OAuth2 application keeps "${name}" for itself. Choose another name.`, 'key');
}

/** The fields that each user of an application fills in. */
export class SettingsForm {
    public readonly fields: readonly FormField[];

    public constructor(
        definitions: Readonly<Record<string, FieldDefinition>>,
        reserved: readonly string[],
        site: Site,
        private readonly secrets: Secrets,
    ) {
        this.fields = Object.entries(definitions).map(([name, definition]) => {
            const field = { ...definition, name, required: definition.required && definition.type !== 'checkbox' };
            const place = site.at(name);
            checkSettingName(name, reserved, place);
            const isFetched = field.choicesFrom !== undefined;
            if (isFetched && (field.type !== 'select' || field.choices.length > 0))
                place.at('choicesFrom').error('"choicesFrom" is for a select that has no "choices".', 'key');
            if (field.type === 'select' && field.choices.length === 0 && !isFetched)
                place.error('A select needs "choices" or "choicesFrom".', 'key');
            else place.at('defaultValue').attempt(() => valueOf(field, undefined));
            if (isSecret(field)) secrets.add(field.defaultValue ?? '');
            return field;
        });
    }

    /** The values by their types, with defaults, and with credentials masked from now on. It throws for a bad value. */
    public read(stored: ValueRecord): ValueRecord {
        const settings: ValueRecord = {};
        for (const field of this.fields) {
            const value = valueOf(field, getField(stored, field.name));
            if (value !== undefined) settings[field.name] = value;
            if (isSecret(field))
                for (const text of [toText(value), toText(value).trim()]) this.secrets.addTemporary(text);
        }
        return settings;
    }

    /** The required fields that are empty. Signing in comes before those whose choices the API gives. */
    public missing(stored: ValueRecord, isSigningIn = false): FormField[] {
        return this.fields.filter(
            ({ name, required, defaultValue, choicesFrom }) =>
                required &&
                !(isSigningIn && choicesFrom !== undefined) &&
                !defaultValue &&
                toText(getField(stored, name)).trim() === '',
        );
    }
}
