import { defineCoreEffect, z } from 'orchesty-effects';

export const dice = defineCoreEffect({
    id: 'Dice',
    description: 'Stands for an effect that reaches the world by its own means.',
    phase: 'after',
    arguments: z.strictObject({ sides: z.int().describe('How many sides it has.') }),
    create: ({ sides }) => ({
        preview: () => ({ sides }),
        perform() {
            throw new Error('A test must not perform it.');
        },
    }),
});
