import { type Authenticate, CredentialsError, type Install } from '../../auth/define';
import { nameOfPair, splitPath } from '../../auth/request';
import { EffectError, messageOf } from '../../base/errors';
import type { Secrets } from '../../base/secrets';
import { isCredentialName } from '../../effects/http/credentials';
import { isJsonType } from '../../http/decode';
import { basicAuthorization, loginOf } from '../../http/proxy';
import type { HttpRequest } from '../../http/types';
import { parseJson, stringifyJson, toText } from '../../language/json';
import { isRecord, type Value, type ValueRecord } from '../../language/value';
import { formDto } from '../dto';
import { type AApplication, type ApplicationInstall, type Field, FieldType, type RequestDto } from '../sdk';
import { ownerOf } from './install-records';
import { formValuesOf, notAuthorised } from './stored-grant';

const LONG_NUMBER = /\d[\d.]{15,}/g;

function fieldsOf(application: AApplication): { form: string; field: Field }[] {
    const forms = application.getFormStack().getForms();
    return forms.flatMap((form) => form.getFields().map((field) => ({ form: form.getKey(), field })));
}

export function passwordFieldsOf(application: AApplication): { form: string; field: string }[] {
    const passwords = fieldsOf(application).filter(({ field }) => field.getType() === FieldType.PASSWORD);
    return passwords.map(({ form, field }) => ({ form, field: field.getKey() }));
}

/** The values of all its forms, with whatever looks like a credential masked from now on. */
export function settingsOf(application: AApplication, install: ApplicationInstall, secrets: Secrets): ValueRecord {
    const settings = formValuesOf(install);
    const passwords = passwordFieldsOf(application).map(({ field }) => field);
    const mask = (record: ValueRecord): void => {
        for (const [name, value] of Object.entries(record)) {
            if (isRecord(value)) mask(value);
            else if (typeof value === 'string' && (passwords.includes(name) || isCredentialName(name)))
                secrets.addTemporary(value);
        }
    };
    mask(settings);
    return settings;
}

/** Most applications serialise the data that they are given, and some sign it or add to it. */
function dataOf({ body, headers }: HttpRequest): unknown {
    try {
        return typeof body === 'string' && isJsonType(headers['content-type']) ? JSON.parse(body) : body;
    } catch {
        return body;
    }
}

/** The effect's own body, unless the application has added to it. `given` is that body as JavaScript writes it. */
function bodyOf({ body }: HttpRequest, given: string | undefined, theirs: unknown): HttpRequest['body'] {
    const text = isRecord(theirs) && !Buffer.isBuffer(theirs) ? JSON.stringify(theirs) : theirs;
    if (typeof text !== 'string' || !text.startsWith('{') || text === '{}') return body;
    if (given === undefined) return body ?? text;
    // JavaScript has rounded any long number in the part that was ours.
    const exact = stringifyJson(parseJson(String(body)));
    const [rounded, ours] = /^[[{]/.test(given) ? [given.slice(1, -1), exact.slice(1, -1)] : [given, exact];
    if (text.includes(rounded)) return text.replace(rounded, () => ours);
    const unharmed = new Set(given.match(LONG_NUMBER));
    if (exact.match(LONG_NUMBER)?.some((digits) => !unharmed.has(digits)) !== true) return text;
    throw new EffectError(
        'input',
        "The application's getRequestDto rewrites the body, which rounds a long number in it. Send that number as text.",
    );
}

/** The effect decides where the request goes. The application adds headers, query parameters and body fields. */
function merge(request: HttpRequest, given: string | undefined, theirs: RequestDto, secrets: Secrets): HttpRequest {
    const headers: Record<string, string> = {};
    for (const [name, value] of Object.entries<string | undefined | null>(theirs.getHeaders())) {
        if (value !== undefined && value !== null) headers[name.toLowerCase()] = toText(value);
    }
    const [auth, url] = [theirs.getAuth(), theirs.getUrl()];
    const login = auth ? basicAuthorization(auth.username, auth.password) : URL.canParse(url) && loginOf(new URL(url));
    if (login) headers.authorization = login;
    for (const [name, value] of Object.entries(headers))
        if (isCredentialName(name)) secrets.addTemporary(value.replace(/^\w+ /, ''));

    const query = splitPath(request.path)[1];
    const present = new Set(query.split('&').map(nameOfPair));
    // Some put "?key=…" after the URL, whether or not it has a query.
    const theirQuery = splitPath(url.replace(`?${query}?`, () => `?${query}&`))[1];
    const added = new URLSearchParams(
        [...new URLSearchParams(theirQuery)].filter(([name]) => !present.has(name)),
    ).toString();
    const path = added === '' ? request.path : `${request.path}${request.path.includes('?') ? '&' : '?'}${added}`;

    // The application's media types are only its defaults; the effect knows what it sends and wants.
    const { accept = '*/*' } = request.headers;
    return {
        ...request,
        path,
        body: bodyOf(request, given, theirs.getBody()),
        headers: {
            ...headers,
            ...request.headers,
            ...(accept === '*/*' && headers.accept && { accept: headers.accept }),
        },
    };
}

/** A user's install of a hand-written application, whose `getRequestDto` supplies the credentials. */
export function openHandWritten(application: AApplication, install: ApplicationInstall, secrets: Secrets): Install {
    const owner = ownerOf(install);
    const settings = settingsOf(application, install, secrets);
    // The SDK's own `isAuthorized` knows only "user", "password" and "token", and working applications leave it so.
    const isEmpty = (field: Field): boolean =>
        field.isRequired() && toText(settings[field.getKey()] ?? (field.getValue() as Value)) === '';
    const fields = fieldsOf(application).map(({ field }) => field);
    const isUnready = 'authorize' in application || Object.keys(settings).length === 0 || fields.some(isEmpty);
    if (isUnready && !application.isAuthorized(install) && fields.length > 0) throw notAuthorised(owner);
    const authenticate: Authenticate = async (request, caller, next) => {
        const dto = formDto(owner.application, owner.user, toText(caller.get('CaseId')), owner.worker);
        const data = dataOf(request);
        // Taken now, since the application may change `data` in place.
        const given = data === request.body ? undefined : JSON.stringify(data);
        let theirs: RequestDto;
        try {
            theirs = await application.getRequestDto(dto, install, request.method, request.origin + request.path, data);
        } catch (error) {
            const transient = error instanceof Error && error.constructor.name === 'OnRepeatException';
            throw new CredentialsError(
                `"${owner.application}" could not give its credentials: ${messageOf(error)}`,
                transient,
            );
        }
        return next(merge(request, given, theirs, secrets));
    };
    return { application: owner.application, user: owner.user, settings, authenticate };
}
