import { setTimeout as sleep } from 'node:timers/promises';
import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import type BatchProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import { CASE_LIFE_MS, RETRY_WINDOW_MS } from '../../runtime/lifetimes';
import type { Entries } from '../../store/types';
import { isBatch } from '../body';
import { type Message, reset } from './call-node';

/** A node's response as it was before any process saw it. */
export interface Response extends Message {
    readonly items?: ReturnType<BatchProcessDto['getMessages']>;
}

const RETRY_WRITE_MS = 1000;
const MOST_WRITES = 24 * 3600;

/** It copies nothing: a process replaces the headers and the items, and never changes them in place. */
export function responseIn(dto: AProcessDto): Response {
    const items = isBatch(dto) ? dto.getMessages() : undefined;
    return { headers: dto.getHeaders(), body: dto.getData(), items };
}

/** What messages leave in the store between their arrivals at a wrapped node. */
export class Keepsakes {
    /** Responses that wait for the store to come back. */
    private readonly unwritten = new Map<string, string>();

    public constructor(private readonly entries: Entries) {}

    public async input(key: string): Promise<string | undefined> {
        return (await this.entries.get(`started:${key}`))?.value;
    }

    /** When the write fails, the next arrival finds nothing and runs `Started` again, which counts once. */
    public keepInput(key: string, body: string, keepMs = CASE_LIFE_MS): Promise<void> {
        return this.entries.set(`started:${key}`, body, keepMs).catch(() => undefined);
    }

    /** The last arrival may still be redelivered, so the body stays for a while. */
    public releaseInput(key: string, body: string): void {
        void this.keepInput(key, body, RETRY_WINDOW_MS);
    }

    public async holdResponse(key: string, response: Response): Promise<void> {
        const isWaiting = this.unwritten.has(key);
        this.unwritten.set(key, JSON.stringify(response));
        if (!isWaiting && !(await this.write(key))) void this.keepWriting(key);
    }

    public async restoreResponse(key: string, dto: AProcessDto): Promise<boolean> {
        const text = this.unwritten.get(key) ?? (await this.entries.get(`held:${key}`))?.value;
        if (text === undefined) return false;
        const response = JSON.parse(text) as Response;
        reset(dto, response);
        if (isBatch(dto)) dto.setMessages(response.items ?? []);
        return true;
    }

    private write(key: string): Promise<boolean> {
        const written = this.entries.set(`held:${key}`, this.unwritten.get(key) ?? '', RETRY_WINDOW_MS);
        return written.then(
            () => this.unwritten.delete(key),
            () => false,
        );
    }

    private async keepWriting(key: string): Promise<void> {
        for (let writes = 0; writes < MOST_WRITES; writes++) {
            await sleep(RETRY_WRITE_MS, undefined, { ref: false });
            if (await this.write(key)) return;
        }
        this.unwritten.delete(key);
    }
}
