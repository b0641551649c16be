import { defineTransformer, z } from 'orchesty-effects';

export const keyValues = defineTransformer({
    name: 'key-values',
    description: 'Reads lines such as "EUR=7.46" as an object.',
    takesExpression: false,
    arguments: z.strictObject({
        separator: z.string().min(1).default('=').describe('What stands between key and value.'),
    }),
    create:
        ({ arguments: { separator } }) =>
        (input) => {
            const lines = input
                .text()
                .split('\n')
                .filter((line) => line.trim() !== '');
            return Object.fromEntries(
                lines.map((line, index) => {
                    const [key = '', ...rest] = line.split(separator);
                    if (rest.length === 0) throw new Error(`Entry ${index + 1} has no "${separator}".`);
                    return [key.trim(), rest.join(separator).trim()];
                }),
            );
        },
});
