import { z } from 'zod';
import { Secrets } from '../../../base/secrets';
import type { Document } from '../../../config/document';
import { pagingSchema } from '../../../config/paging';
import type { Problem } from '../../../config/problems';
import { Site } from '../../../config/site';
import { isRecord, type Value } from '../../../language/value';

const statedPaging = pagingSchema
    .extend({ split: z.string(), parameter: z.string().optional(), sizeParameter: z.string().optional() })
    .refine(({ type, parameter }) => (parameter === undefined) === (type === 'link' || type === 'nextUrl'), {
        error: 'every type but "link" and "nextUrl" needs "parameter", and those two take none',
    })
    .refine(({ size, sizeParameter }) => sizeParameter === undefined || size !== undefined, {
        error: '"sizeParameter" needs "size"',
    });
export type StatedPaging = z.output<typeof statedPaging> | false;

/** Read as configuration is, so that the same spellings hold and the same sentences name a mistake. */
export function pagingIn(patch: Value | undefined, document: Document, fail: (message: string) => never): StatedPaging {
    if (!isRecord(patch)) return fail('must be false or an object');
    const problems: Problem[] = [];
    const paging = new Site(document, { environment: {}, secrets: new Secrets(), problems }).read(statedPaging, patch);
    const [problem] = problems;
    return problem === undefined && paging !== undefined
        ? paging
        : fail(`has a mistake: ${problem?.message.replace(/\.$/, '')}`);
}
