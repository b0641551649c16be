import { z } from 'zod';
import { anyValue } from '../../config/fields';
import type { Site } from '../../config/site';
import { stringifyJson, toText } from '../../language/json';
import type { Payload } from '../../language/payload';
import { getField, isAbsent } from '../../language/value';
import type { BodyKind, Fault } from './body-kind';
import { compileShape, type RequestContext } from './optional';

const ERRORS_QUOTED = 3;

export const graphqlArguments = z.strictObject({
    query: z.string().min(1).describe('The query or mutation, sent as written. Values go in "variables".'),
    variables: anyValue().optional().describe('A structure as for "json".'),
    operationName: z.string().optional().describe('Which operation to run, when the query holds several.'),
    allowErrors: z
        .boolean()
        .default(false)
        .describe('Leaves the status of a reply with "errors" as it came, for partial data.'),
});

function faultIn(reply: Payload, status: number): Fault | undefined {
    if (status >= 500 || !reply.text().includes('"errors"')) return undefined;
    const errors = [getField(reply.value(), 'errors')].flat().filter((error) => !isAbsent(error));
    const messages = errors.slice(0, ERRORS_QUOTED).map((error) => toText(getField(error, 'message') ?? error));
    return errors.length === 0 ? undefined : { kind: 'a GraphQL error', text: `GraphQL error: ${messages.join('; ')}` };
}

export function compileGraphql(
    options: z.output<typeof graphqlArguments>,
    site: Site,
    context: RequestContext,
): BodyKind {
    const { query, operationName } = options;
    if (query.includes('$(')) {
        site.at('query').error(
            'A GraphQL query takes no $(…). Declare a variable such as $id, and give its value in "variables".',
            query.indexOf('$('),
        );
    }
    const variables =
        options.variables === undefined ? undefined : compileShape(options.variables, site.at('variables'), context);
    return {
        type: 'application/json',
        build: (scope) => stringifyJson({ query, variables: variables?.(scope), operationName }),
        faultIn: options.allowErrors ? undefined : faultIn,
    };
}
