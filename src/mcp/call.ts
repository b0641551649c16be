import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { digest } from '../base/digest';
import { defaultFollowers, drive, type Ending, type Pause } from '../cases/drive';
import { type DirectCaller, type Message, newMessage, nextMessage } from '../orchesty/direct';
import { parseProgress } from '../orchesty/progress';
import type { Host } from '../runtime/host';
import { countHeader, type MessageHeaders } from '../runtime/running/headers';
import { Pages, type Slice } from './pages';
import { type Due, WriteRequest } from './request';
import { secondsAfterLimit } from '../runtime/running/repeats';
import { failureResult, maskedValue, remarksOn, unfinishedResult, valueResult } from './results';
import type { Given, Tool } from './tool';

/** An agent is told of a longer pause, and comes back itself. Clients give up on a call after about a minute. */
const MAX_PAUSE_MS = 5000;
const PAUSES_WITHIN_MS = 25_000;

/** What all the calls of one server share. */
export interface Calling {
    readonly host: Host;
    readonly caller: DirectCaller;
    readonly user: string;
    /** Ends the pauses of calls under way. */
    readonly stopping: AbortSignal;
}

function secondsAfter(pause: Pause, { headers }: Message): number {
    if (pause !== 'limit')
        return pause === 'page' || pause === 'watermark' ? 0 : countHeader(headers, 'repeat-interval');
    return secondsAfterLimit(parseProgress(headers).refusals);
}

/** The node refused the message as it was: it made no call, and no step or process has left a record. */
function isUntouched({ status, headers }: Ending): boolean {
    return status === undefined && Object.keys(parseProgress(headers)).every((key) => key === 'overwritten');
}

/** One call of a tool. It delivers a message to the node as Orchesty would, for as long as an agent can wait. */
export class ToolCall {
    /** For a write: the same for every call with its `requestId`. */
    private readonly id: string | undefined;
    private readonly pages: Pages;
    private readonly request: WriteRequest | undefined;
    private readonly answerBy = Date.now() + PAUSES_WITHIN_MS;

    public constructor(
        private readonly calling: Calling,
        private readonly tool: Tool,
        private readonly given: Given,
        /** The caller's W3C trace context. */
        private readonly trace: MessageHeaders,
    ) {
        const { host, user } = calling;
        const { requestId, cursor = '', canonical } = given;
        const owner = digest(JSON.stringify([user, tool.node.id]), canonical);
        // A cursor gives one page, under whatever id it comes.
        this.id = requestId && digest(JSON.stringify([user, tool.node.id, cursor ? [cursor] : requestId]));
        this.pages = new Pages(host.entries, owner);
        this.request = this.id === undefined ? undefined : new WriteRequest(host, this.id, owner);
    }

    /** Throws an `EffectError` for a cursor or a `requestId` that will not do, and when the store is down. */
    public async run(): Promise<CallToolResult> {
        const position = this.given.cursor === undefined ? undefined : await this.pages.find(this.given.cursor);
        if (position !== undefined && 'items' in position) return this.pageResult(position, []);
        const { result, due } = (await this.request?.open()) ?? {};
        if (result !== undefined) return result;
        if (due !== undefined && !(await this.waitUntil(due))) return this.unfinished(due);
        return this.deliver(due?.headers ?? position?.next ?? this.firstHeaders());
    }

    /** With the same ids, a second call is a redelivery, for which the ledger sends nothing. */
    private firstHeaders(): MessageHeaders {
        const run = this.id?.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') ?? randomUUID();
        const own = { ...this.trace, 'correlation-id': run, 'process-id': run, user: this.calling.user };
        return newMessage('', defaultFollowers(this.tool.node), own).headers;
    }

    private async deliver(headers: MessageHeaders): Promise<CallToolResult> {
        const { host, caller } = this.calling;
        const first = { body: this.given.body, headers };
        const items: string[] = [];
        let due: Due | undefined;
        const goesOn = async (pause: Pause, reply: Message): Promise<boolean> => {
            due = {
                headers: nextMessage(first, reply).headers,
                at: Date.now() + secondsAfter(pause, reply) * 1000,
                reason: String(reply.headers['result-message']),
            };
            if (items.length > 0) return false;
            await this.request?.keep({ due });
            const isInTime = await this.waitUntil(due);
            if (isInTime) due = undefined;
            return isInTime;
        };
        const ending = await drive(caller, this.tool.node, first, { host, goesOn, onItem: (item) => items.push(item) });
        if (due !== undefined && !ending.morePages) return this.unfinished(due);

        const isSuccess = ending.outcome === 'ok' && ending.result !== 'trash';
        if (!isSuccess && isUntouched(ending)) {
            await this.request?.release();
            return failureResult(ending, false);
        }
        const result = isSuccess
            ? await this.success(ending, items, due?.headers)
            : failureResult(ending, this.request !== undefined);
        await this.request?.keep({ result });
        return result;
    }

    private async success(ending: Ending, items: string[], next: MessageHeaders | undefined): Promise<CallToolResult> {
        const remarks = remarksOn(ending, this.tool.node.targets);
        if (this.tool.node.kind === 'batch') return this.pageResult(await this.pages.open({ items, next }), remarks);
        const isWrite = this.request !== undefined;
        if (ending.result === 'stop')
            return valueResult(null, [`It gave no value. ${ending.reason}`, ...remarks], isWrite);
        return valueResult(maskedValue(ending.text, this.calling.host.secrets), remarks, isWrite);
    }

    private pageResult({ items, nextCursor }: Slice, remarks: readonly string[]): CallToolResult {
        const values = items.map((item) => maskedValue(item, this.calling.host.secrets));
        return valueResult({ items: values, ...(nextCursor && { nextCursor }) }, remarks, this.request !== undefined);
    }

    /** False when that is too far off. */
    private async waitUntil({ at }: Due): Promise<boolean> {
        const now = Date.now();
        if (at - now > MAX_PAUSE_MS || Math.max(at, now) > this.answerBy) return false;
        return sleep(Math.max(0, at - now), true, { signal: this.calling.stopping }).catch(() => false);
    }

    private unfinished({ reason, at }: Due): CallToolResult {
        return unfinishedResult(reason, Math.max(1, Math.ceil((at - Date.now()) / 1000)), this.request !== undefined);
    }
}
