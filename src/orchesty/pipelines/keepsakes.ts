import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import BatchProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import { digest } from '../../runtime/call';
import { CASE_LIFE_MS, RETRY_WINDOW_MS } from '../../runtime/lifetimes';
import type { Entries } from '../../store/types';
import { setBody } from './occasion';

/** A node's response as it was before any process saw it. */
export interface Response {
    readonly headers: ReturnType<AProcessDto['getHeaders']>;
    readonly body: string;
    readonly items?: ReturnType<BatchProcessDto['getMessages']>;
}

export function responseIn(dto: AProcessDto): Response {
    const items = dto instanceof BatchProcessDto ? dto.getMessages() : undefined;
    return { headers: { ...dto.getHeaders() }, body: dto.getData(), items };
}

/** What one message leaves in the store between its arrivals at a wrapped node. */
export class Keepsakes {
    private readonly inputKey: string;
    private readonly responseKey: string;

    public constructor(
        private readonly entries: Entries,
        key: string,
        cursor: string | undefined,
    ) {
        this.inputKey = `started:${key}`;
        this.responseKey = `held:${digest(key, cursor ?? '')}`;
    }

    public async input(): Promise<string | undefined> {
        return (await this.entries.get(this.inputKey))?.value;
    }

    public keepInput(body: string): Promise<void> {
        return this.entries.set(this.inputKey, body, CASE_LIFE_MS);
    }

    /** The last arrival may still be redelivered, so the body stays for a while. */
    public releaseInput(body: string): void {
        this.entries.set(this.inputKey, body, RETRY_WINDOW_MS).catch(() => undefined);
    }

    /** False when the store is down. An after effect is then still covered by its own record. */
    public holdResponse(response: Response): Promise<boolean> {
        return this.entries.set(this.responseKey, JSON.stringify(response), RETRY_WINDOW_MS).then(
            () => true,
            () => false,
        );
    }

    public async restoreResponse(dto: AProcessDto): Promise<boolean> {
        const entry = await this.entries.get(this.responseKey);
        if (entry === undefined) return false;
        const { headers, body, items = [] } = JSON.parse(entry.value) as Response;
        dto.setHeaders(headers);
        setBody(dto, body);
        if (dto instanceof BatchProcessDto) dto.setMessages(items);
        return true;
    }
}
