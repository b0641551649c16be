import { defineProcess, isRecord } from 'orchesty-effects';

export const caseNumber = defineProcess({
    name: 'case-number',
    description: 'Gives each result the next number of one series that all cases share.',
    on: ['Ended'],
    scope: 'shared',
    async run(event) {
        const { last = null } = await event.updateState((state) => ({ last: Number(state.last ?? 0) + 1 }));
        if (isRecord(event.body)) event.body.number = last;
    },
});
