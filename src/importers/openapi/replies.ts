import { mediaKindOf } from '../http';
import type { Part } from './part';
import { Schema } from './schema';

export interface Expected {
    readonly accept: string | undefined;
    readonly isBinary: boolean;
}

const PREFERENCE = ['json', 'xml', 'text', 'form', 'multipart', 'binary'];

/** What the successful replies of an operation hold; JSON when there is a choice. */
export function expectedOf(operation: Part, root: Part): Expected {
    const responses = operation.at('responses');
    const successes = responses.keys().filter((status) => status.startsWith('2'));
    const produces = (operation.raw('produces') === undefined ? root : operation).words('produces');
    const offers = (successes.length > 0 ? successes : ['default']).flatMap((status) => {
        const [response, content] = [responses.at(status), responses.at(status).at('content')];
        const described = content.keys().map((type) => ({ type, schema: content.at(type).at('schema') }));
        const fallback = response.raw('schema') === undefined ? [] : ['*/*'];
        return [
            ...described,
            ...(produces.length > 0 ? produces : fallback).map((type) => ({ type, schema: response.at('schema') })),
        ];
    });
    const rank = (type: string): number => PREFERENCE.indexOf(mediaKindOf(type)) + (type.includes('*') ? 0.5 : 0);
    const [best] = offers
        .filter(({ type }) => /^[ -~]+\/[ -~]+$/.test(type))
        .toSorted((left, right) => rank(left.type) - rank(right.type));
    if (best === undefined) return { accept: undefined, isBinary: false };
    const kind = mediaKindOf(best.type);
    const { isFile } = new Schema([best.schema]);
    // Swagger's "produces" is often the document's JSON even for a download.
    if (isFile && kind === 'json' && produces.length > 0) return { accept: '*/*', isBinary: true };
    if (best.type.startsWith('*')) return { accept: undefined, isBinary: isFile };
    const isBinary = kind === 'binary';
    return {
        accept: isBinary ? [...new Set(offers.map(({ type }) => type))].join(', ').replace(/[^ -~]/g, '') : best.type,
        isBinary,
    };
}
