import { z } from 'zod';
import { EffectError } from '../base/errors';
import { structure, template } from '../config/fields';
import { defineCoreEffect } from './define';
import { reply } from './reply';

const NAMED_STATUSES = new Map([
    ['', 200],
    ['ok', 200],
    ['fail', 400],
    ['timeout', 408],
]);

function statusOf(written: string): number {
    const text = written.trim().toLowerCase();
    const status = NAMED_STATUSES.get(text) ?? (/^[1-5]\d\d$/.test(text) ? Number(text) : undefined);
    if (status !== undefined) return status;
    const given = JSON.stringify(written.slice(0, 40));
    throw new EffectError(
        'input',
        `"status" must be "ok", "fail", "timeout" or a number from 100 to 599, not ${given}.`,
    );
}

export const constEffect = defineCoreEffect({
    id: 'Const',
    description: 'Gives a fixed value, or one built from the message, and calls nothing.',
    phase: 'before',
    repeats: false,
    arguments: z.strictObject({
        message: structure().optional().describe('The value: text, or any structure. Default: empty text.'),
        status: template().optional().describe('"ok" (200, the default), "fail" (400), "timeout" (408) or a number.'),
    }),
    create({ message, status }, { site }) {
        site.at('status').attempt(() => statusOf(status?.constant ?? ''));
        return {
            usesOnlySend: true,
            perform(call) {
                const value = message?.(call);
                return reply(statusOf(status?.render(call) ?? ''), value === undefined ? '' : value);
            },
        };
    },
});
