import { z } from 'zod';

const DAY = 86_400;

/** The `timeout` argument. */
export function timeoutSeconds(seconds = 30): z.ZodDefault<z.ZodNumber> {
    return z.number().positive().max(DAY).default(seconds).describe('Seconds for the whole call, connecting included.');
}
