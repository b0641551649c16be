import { HEADER, JOB_HEADER, presentHeaders, removeHeaders, textHeader } from '../runtime/running/headers';
import type { Interim } from '../runtime/running/result';
import type { Triggers } from '../runtime/triggers';
import type { Waits } from '../runtime/waits';
import { headersIn, parkedJobIn } from '../runtime/waits/message';
import { CODE } from './codes';
import { type Arrival, arrivalOf, caseIdIn } from './delivery';
import { type ProcessAction, setHeaders } from './dto';

/** Tells an operator which stored event a run is for. */
const EVENT_HEADER = 'effect-event';
const TOKEN_FIELD = 'effect-resume';
const TOKEN_BODY = new RegExp(String.raw`^\s*\{\s*"${TOKEN_FIELD}"\s*:\s*"([\w.]{65})"\s*\}\s*$`);

/** These describe a run or one of its calls, so the new run keeps its own. `repeat-hops` counts attempts, and stays. */
const OF_THE_RUN =
    /^(?:(?:correlation|process|parent|topology|node|previous-node)-id|worker-followers|process-started|node-name|sdk|applications|content-type|published-timestamp|force-target-queue|user-task-state|(?:result|limit)-.*|repeat-(?!hops).*)$/;

export function bodyWithToken(token: string): string {
    return JSON.stringify({ [TOKEN_FIELD]: token });
}

export function tokenIn(body: string): string | undefined {
    return TOKEN_BODY.exec(body)?.[1];
}

/** Keeps a token from a node that would take it for a message, and perhaps post it to an API. */
export function refusingTokens(node: string, waits: Waits, processAction: ProcessAction): ProcessAction {
    const reason =
        `This run brings the token of a wait or an event, which "${node}" does not take. ` +
        "Its start node must lead straight to the waiting node, or to the trigger's connector.";
    return (dto) => {
        const token = tokenIn(dto.getData());
        if (token === undefined) return processAction(dto);
        const headers = { ...dto.getHeaders(), 'result-code': CODE.trash, 'result-message': reason };
        return waits.noteStray(token, node).then(() => setHeaders(dto, headers));
    };
}

/**
 * The stored message, for a run whose body is a token; and why it cannot go on, when it cannot. Orchesty brings that
 * same body back for each repeat and retry.
 */
export async function resumed(node: string, arrival: Arrival, waits: Waits): Promise<[Arrival, Interim?]> {
    const { headers, progress } = arrival;
    const token = tokenIn(arrival.body);
    // An operator may have put a message in place of the token, which makes it a new one.
    if (token === undefined) {
        progress.token &&= undefined;
        return [arrival];
    }
    const [wait, obstacle] = await waits.redeem(node, token, textHeader(headers, 'correlation-id') ?? '');
    if (wait === undefined) return [arrival, obstacle];

    const stored = arrivalOf(node, wait.body, headersIn(wait));
    const job = parkedJobIn(stored.headers);
    const { body } = job ?? stored;
    removeHeaders(stored.headers, [JOB_HEADER]);
    headers[HEADER.caseId] = caseIdIn(stored.headers) ?? wait.caseId;
    if (obstacle !== undefined) return [arrival, obstacle];
    // After its first reply the run carries the headers itself, with the progress that it has made since.
    if (progress.token === token) return [{ body, headers, progress }];

    removeHeaders(headers, ['source', 'repeat-hops']);
    for (const [name, value] of Object.entries(presentHeaders(stored.headers)))
        if (!OF_THE_RUN.test(name)) headers[name] = value;
    if (job !== undefined) {
        // These speak of the run, and of the body, in which the job came.
        const former = { branch: undefined, process: undefined, body: undefined };
        return [{ body, headers, progress: { ...job.progress, ...former, id: job.id, token, started: true } }];
    }
    // Only a wait of version 0.1.0 has these, and its later claims may hold them.
    const { pass, operation, formerPage } = stored.progress;
    return [{ body, headers, progress: { token, tries: wait.counter, pass, operation, formerPage, started: true } }];
}

/** As `resumed`, at a trigger's connector: the event, for a run whose body is its token. */
export async function triggered(node: string, arrival: Arrival, triggers: Triggers): Promise<[Arrival, Interim?]> {
    const { headers, progress } = arrival;
    const token = tokenIn(arrival.body);
    const event = await triggers.redeem(node, token, textHeader(headers, 'correlation-id') ?? '');
    if (event === undefined || 'kind' in event) return [arrival, event];
    headers[EVENT_HEADER] = event.key;
    if (event.userId !== '') headers.user = event.userId;
    return [{ body: event.body, headers, progress }];
}
