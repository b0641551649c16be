import type { Document } from '../../config/document';
import { type DraftRecord, type Imported, unlessEmpty } from '../layout';
import { wordsOf } from '../names';
import { literal } from '../pieces';
import { convert, type Converted } from './effect';
import { type Filters, operationsOf, selected } from './operations';
import { type Part, Reading } from './part';
import { brief } from './prose';
import { Security } from './security';
import { baseUrlTemplate, resolveUrl, serverOf } from './servers';
import { Variables } from './variables';

export interface OpenApiImportOptions extends Filters {
    /** The name of the API, which starts the names of its effects and variables. */
    readonly name?: string;
    readonly baseUrl?: string;
    /** Whether a `$ref` may lead to another local file. */
    readonly followRefs?: boolean;
}

const FILLER = /^(?:swagger|openapi|open|oas|rest|restful|api|apis|the|an?|for|of|and|with|v?\d+)$/;

/** Throws a `ProblemsError` for a document that is no description, and an `Error` for a filter that matches nothing. */
export function importOpenApi(document: Document, options: OpenApiImportOptions = {}): Imported {
    const reading = new Reading(options.followRefs === true);
    const root = reading.root(document);
    checkVersion(root);
    const title = root.at('info').text('title');
    const api =
        options.name ??
        (wordsOf(title?.normalize('NFKD').toLowerCase() ?? '')
            .filter((word) => !FILLER.test(word))
            .slice(0, 2)
            .join('-') ||
            'api');
    const [security, variables] = [new Security(root, api), new Variables(api)];
    const converted = selected(operationsOf(root), api, options).flatMap(
        (operation) => convert(operation, root, security, variables) ?? [],
    );
    if (root.at('webhooks').keys().length > 0)
        root.at('webhooks').note('Webhooks are left out: they start a topology, or end a Receive.Webhook.');
    if (converted.length === 0)
        throw new Error([...reading.notes, `${document.file} has no operation that can be imported.`].join('\n'));
    security.noteUnused();

    const stated = serverOf(root) ?? '';
    const main = options.baseUrl ?? stated;
    const apis: [string, DraftRecord][] = [];
    const effects = new Map<Converted, DraftRecord>();
    let others = 1;
    for (const [server, members] of groupByServer(converted, stated, main)) {
        const [first] = members;
        const suffix = server === undefined ? '' : String(++others);
        const owner = server === undefined ? root : ownerOfServer(first);
        if (server !== undefined && options.baseUrl !== undefined)
            owner.at('servers').note('--base-url does not replace this server, which has a variable of its own.');
        const shared = {
            authentication: commonest(members.map((each) => each.authentication)),
            accept: commonest(members.flatMap(({ accept }) => accept ?? [])),
        };
        const baseUrl = baseUrlTemplate(server ?? main, owner, variables, `base url ${suffix}`);
        apis.push([
            api + suffix,
            { description: brief(title), baseUrl, ...shared, accept: shared.accept && literal(shared.accept) },
        ]);
        for (const member of members) effects.set(member, effectOf(member, api + suffix, shared));
    }
    const configuration = {
        authentication: unlessEmpty(security.authenticators(variables, main)),
        apis: Object.fromEntries(apis),
        effects: Object.fromEntries(converted.map((each) => [`${api}.${each.operation.name}`, effects.get(each)])),
    };
    return { configuration, notes: reading.notes, variables: [...variables.needed] };
}

function checkVersion(root: Part): void {
    const key = root.raw('swagger') === undefined ? 'openapi' : 'swagger';
    const version = root.text(key);
    if (version === undefined) {
        const isPostman = root.at('info').text('schema')?.includes('postman') === true;
        root.refuse(
            `This is ${isPostman ? 'a Postman collection, ' : ''}not an OpenAPI description: it has no "openapi" or "swagger" version.`,
        );
    }
    if (!(key === 'swagger' ? /^2(?:\.0)?$/ : /^3(?:\.\d+){0,2}(?:-|$)/).test(version))
        root.at(key).refuse(`Version ${version} cannot be imported. Swagger 2.0 and OpenAPI 3 can.`);
    if (/^3\.(?![01]\b)/.test(version)) root.at(key).note(`OpenAPI ${version} is read as 3.1.`);
}

function ownerOfServer({ operation: { part, pathItem } }: Converted): Part {
    return serverOf(part) === undefined ? pathItem : part;
}

/** The key is undefined for the document's own server. */
function groupByServer(
    converted: readonly Converted[],
    stated: string,
    main: string,
): Map<string | undefined, [Converted, ...Converted[]]> {
    const groups = new Map<string | undefined, [Converted, ...Converted[]]>();
    for (const each of converted) {
        const own = serverOf(ownerOfServer(each));
        const server = own === undefined || own === stated ? undefined : resolveUrl(own, main);
        if (groups.get(server)?.push(each) === undefined) groups.set(server, [each]);
    }
    return groups;
}

function commonest(values: readonly (string | undefined)[]): string | undefined {
    const counts = new Map<string | undefined, number>();
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
    return [...counts].sort((left, right) => right[1] - left[1])[0]?.[0];
}

function effectOf(effect: Converted, api: string, shared: { authentication?: string; accept?: string }): DraftRecord {
    const { description, id, authentication, accept, isBinary, parameters, idempotencyHeader } = effect;
    const wanted = accept ?? (isBinary ? '*/*' : shared.accept);
    return {
        description,
        api,
        implementation: {
            id,
            authentication: authentication === shared.authentication ? undefined : (authentication ?? 'anonymous'),
            arguments: {
                ...effect.arguments,
                accept: wanted === shared.accept ? undefined : wanted && literal(wanted),
                binary: isBinary || undefined,
            },
        },
        parameters,
        idempotencyHeader,
    };
}
