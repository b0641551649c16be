import type { Document } from '../../config/document';
import { type DraftRecord, type Imported, unlessEmpty } from '../layout';
import { apiName } from '../names';
import { apisOf } from './apis';
import { type Call, callOf } from './call';
import { convert } from './effect';
import { type Filters, operationsOf, selected } from './operations';
import { Overlaid } from './overlay';
import { Paging, type Plan, statedPlan } from './paging';
import { type Part, Reading } from '../part';
import { brief } from '../prose';
import { Security } from './security';
import { serverOf } from './servers';
import { Settings } from './settings';
import { Tokens } from './tokens';
import { Environment } from '../environment';

export interface OpenApiImportOptions extends Filters {
    /** The name of the API, which starts the names of its effects and variables. */
    readonly name?: string;
    readonly baseUrl?: string;
    /** Whether a `$ref` may lead to another local file. */
    readonly followRefs?: boolean;
    /** The key of an application, whose form then holds the credentials and settings. */
    readonly application?: string;
    /** The parameters that no message gives. */
    readonly setting?: readonly string[];
    readonly overlays?: readonly Document[];
    /** With false, only an overlay gives an effect paging. */
    readonly paging?: boolean;
}

/** Throws a `ProblemsError` for a document that is no description, and an `Error` for a filter that matches nothing. */
export function importOpenApi(original: Document, options: OpenApiImportOptions = {}): Imported {
    const document = new Overlaid(original, options.overlays ?? []);
    const { corrections } = document;
    const reading = new Reading(options.followRefs === true);
    const root = reading.root(document);
    checkVersion(root);
    const api = options.name ?? apiName(root.at('info').text('title'));
    const [security, variables] = [new Security(root, api), new Environment(api)];
    const settings = new Settings(variables, options.setting ?? [], options.application !== undefined);

    const operations = operationsOf(root);
    const calls = selected(operations, api, options).map((operation) => callOf(operation, root));
    const all = calls.length === operations.length ? (): Call[] => calls : everyCall(document, options);
    const paging = new Paging(all);
    const planOf = (call: Call): Plan => {
        const stated =
            corrections.pagingOf(call.operation.part.value) ?? (options.paging === false ? false : undefined);
        return stated === undefined ? paging.planOf(call) : statedPlan(call, stated);
    };
    const importing = { security, settings, planOf, tokens: new Tokens(all) };
    const converted = calls.flatMap((call) => convert(call, importing) ?? []);
    if (root.at('webhooks').keys().length > 0)
        root.at('webhooks').note('Webhooks are left out: they start a topology, or end a Receive.Webhook.');
    if (converted.length === 0)
        throw new Error([...reading.notes, `${document.file} has no operation that can be imported.`].join('\n'));
    security.noteNone();

    const baseUrl = options.baseUrl ?? serverOf(root, settings) ?? '';
    const accesses = converted.map(({ access }) => access);
    const signIn = security.signIn(accesses, { variables, settings, baseUrl });
    const { apis, effects } = apisOf(converted, {
        ...options,
        root,
        api,
        variables,
        settings,
        signIn,
        corrections,
        all,
    });
    settings.checkUsed();
    const application = (): DraftRecord => {
        const [name, description] = ['title', 'description'].map((key) => brief(root.at('info').text(key)));
        const definition = { name, description, settings: unlessEmpty(settings.form), ...signIn.application };
        return corrections.applied(definition, root.value, 'x-application');
    };
    const configuration = {
        applications: options.application === undefined ? undefined : { [options.application]: application() },
        authentication: unlessEmpty(signIn.authenticators),
        apis,
        effects,
    };
    return { configuration, notes: [...document.notes, ...reading.notes], variables: [...variables.needed] };
}

/** What the whole API does must not depend on a filter. It is read apart, so that only what is imported gets notes. */
function everyCall(document: Document, { followRefs }: OpenApiImportOptions): () => readonly Call[] {
    const root = new Reading(followRefs === true).root(document);
    let calls: Call[] | undefined;
    return () => (calls ??= operationsOf(root).map((operation) => callOf(operation, root)));
}

function checkVersion(root: Part): void {
    const key = root.raw('swagger') === undefined ? 'openapi' : 'swagger';
    const version = root.text(key);
    if (version === undefined) {
        const isPostman = root.at('info').text('schema')?.includes('postman') === true;
        root.refuse(
            `This is ${isPostman ? 'a Postman collection, ' : ''}not an OpenAPI description: it has no "openapi" or "swagger" version.${isPostman ? ' Use "import postman".' : ''}`,
        );
    }
    if (!(key === 'swagger' ? /^2(?:\.0)?$/ : /^3(?:\.\d+){0,2}(?:-|$)/).test(version))
        root.at(key).refuse(`Version ${version} cannot be imported. Swagger 2.0 and OpenAPI 3 can.`);
    if (/^3\.(?![01]\b)/.test(version)) root.at(key).note(`OpenAPI ${version} is read as 3.1.`);
}
