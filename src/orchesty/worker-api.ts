import type { Settings } from '../base/settings';
import { loginOf } from '../http/proxy';

/** How to call the platform's worker-api. */
export interface WorkerApi {
    readonly origin: string;
    readonly basePath: string;
    readonly headers: Readonly<Record<string, string>>;
}

export function workerApiOf({ workerApiUrl, orchestyApiKey = '' }: Settings): WorkerApi | undefined {
    if (workerApiUrl === undefined) return undefined;
    const url = new URL(workerApiUrl);
    const authorization = loginOf(url);
    return {
        origin: url.origin,
        basePath: url.pathname.replace(/\/$/, ''),
        headers: {
            'content-type': 'application/json',
            'orchesty-api-key': orchestyApiKey,
            ...(authorization !== undefined && { authorization }),
        },
    };
}
