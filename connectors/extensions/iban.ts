import { defineCoreEffect, reply, template, z } from 'orchesty-effects';

/** ISO 13616: with its first four characters moved to the end and letters read as 10 to 35, an IBAN leaves 1. */
function hasValidCheckDigits(iban: string): boolean {
    const digits = [...iban.slice(4), ...iban.slice(0, 4)].map((character) => parseInt(character, 36)).join('');
    return BigInt(digits) % 97n === 1n;
}

export const ibanCheck = defineCoreEffect({
    id: 'Iban.Check',
    description: "Checks an account number's form and check digits.",
    phase: 'before',
    arguments: z.strictObject({
        iban: template().describe('The account number, with or without spaces.'),
        countries: z.array(z.string()).optional().describe('The only countries accepted.'),
    }),
    create: ({ iban, countries }) => ({
        usesOnlySend: true,
        perform(call) {
            const compact = iban.render(call).replace(/\s/g, '').toUpperCase();
            const country = compact.slice(0, 2);
            if (!/^[A-Z]{2}\d\d[A-Z\d]{11,30}$/.test(compact) || !hasValidCheckDigits(compact))
                return reply(422, 'This is not an IBAN.');
            return countries?.includes(country) === false
                ? reply(403, `${country} is not accepted.`)
                : reply(200, { iban: compact, country });
        },
    }),
});
