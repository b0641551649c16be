import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import { type Interim, resultOfError } from '../runtime/running/result';
import type { Waits } from '../runtime/waits';
import { TOKEN_HEADER } from '../runtime/waits/tokens';
import { Answer } from './answer';
import type { NodeServices } from './delivery';
import { CODE, HEADER, type MessageHeaders, removeHeaders, textHeader } from './headers';
import { setBody } from './body';

const TOKEN_FIELD = 'effect-resume';
const TOKEN_BODY = new RegExp(String.raw`^\s*\{\s*"${TOKEN_FIELD}"\s*:\s*"([\w.]{65})"\s*\}\s*$`);

/** These describe a run or one of its calls, so the new run keeps its own. `repeat-hops` counts attempts, and stays. */
const OF_THE_RUN =
    /^(?:(?:correlation|process|parent|topology|node|previous-node)-id|worker-followers|process-started|node-name|sdk|applications|content-type|published-timestamp|force-target-queue|user-task-state|(?:result|limit)-.*|repeat-(?!hops).*|effect-(?:collect|held))$/;
const COMES_BACK: readonly unknown[] = [CODE.repeat, CODE.limit, CODE.trash];

export function bodyWithToken(token: string): string {
    return JSON.stringify({ [TOKEN_FIELD]: token });
}

export function tokenIn(body: string): string | undefined {
    return TOKEN_BODY.exec(body)?.[1];
}

/** A run whose body is a token. Orchesty brings that same body back for each repeat and retry. */
export class ResumedRun {
    public constructor(
        private readonly node: string,
        private readonly dto: AProcessDto,
        private readonly token: string,
        private readonly services: NodeServices,
    ) {}

    public async run(waits: Waits, processAction: (dto: AProcessDto) => unknown): Promise<AProcessDto> {
        const { dto, node, services } = this;
        const arrivedBody = dto.getData();
        const obstacle = await this.restore(waits).catch(resultOfError);
        if (obstacle !== undefined) {
            new Answer(node, dto, services).interim(obstacle);
            return dto;
        }
        await processAction(dto);
        const headers: MessageHeaders = dto.getHeaders();
        // The limiter brings back the reply's body rather than the one that came.
        if (headers['result-code'] === CODE.limit) setBody(dto, arrivedBody);
        if (!COMES_BACK.includes(headers['result-code'])) removeHeaders(headers, [TOKEN_HEADER]);
        return dto;
    }

    private async restore(waits: Waits): Promise<Interim | undefined> {
        const { dto, token } = this;
        const headers: MessageHeaders = dto.getHeaders();
        const redeemed = await waits.redeem(token, textHeader(headers, 'correlation-id') ?? '');
        if (redeemed === undefined)
            return { kind: 'refused', reason: "This run resumes a wait that the worker's store does not have." };
        const stored = JSON.parse(redeemed.wait.headers) as MessageHeaders;
        headers[HEADER.caseId] =
            textHeader(stored, HEADER.caseId) ?? textHeader(stored, 'correlation-id') ?? redeemed.wait.caseId;
        if (!redeemed.isOwner) return { kind: 'parked', reason: 'The message has gone on in another run.' };

        setBody(dto, redeemed.wait.body);
        // After its first reply the run carries the headers itself, with the progress that it has made since.
        if (headers[TOKEN_HEADER] === token) return undefined;
        removeHeaders(headers, ['source', 'repeat-hops', HEADER.waited, HEADER.error]);
        dto.setHeaders({
            ...headers,
            ...Object.fromEntries(Object.entries(stored).filter(([name]) => !OF_THE_RUN.test(name))),
            [TOKEN_HEADER]: token,
        });
        return undefined;
    }
}
