import { randomUUID } from 'node:crypto';
import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
import type ProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/ProcessDto';
import { defineProcess, isRecord } from 'orchesty-effects';

/** Each call gives another receipt, so a second one shows in the body. */
export class Receipt extends AConnector {
    public getName() {
        return 'receipt';
    }

    public processAction(dto: ProcessDto) {
        return dto.setJsonData({ ...(dto.getJsonData() as object), receipt: randomUUID() });
    }
}

export const book = defineProcess({
    name: 'book',
    on: ['Started', 'Ended'],
    scope: 'shared',
    async run(event) {
        const first = await event.runEffect('audit', { event: event.name });
        const { n = null } = await event.updateState((state) => ({ n: Number(state.n ?? 0) + 1 }));
        const second = await event.runEffect('audit', { n });
        if (isRecord(event.body)) event.body[event.name] = [first, n, second];
    },
});
