export type MessageHeaders = Record<string, unknown>;

/** The headers that we add. Operators read the first six; the rest carry a message's progress between calls. */
export const HEADER = {
    effect: 'effect',
    outcome: 'effect-outcome',
    status: 'effect-status',
    reason: 'effect-reason',
    notes: 'effect-notes',
    uncertain: 'effect-uncertain',
    role: 'effect-role',
    /** The case id of a resumed run, which has a new correlation id. */
    caseId: 'effect-case',
    /** The reason that the message arrived with, while this node's own replies overwrite `effect-reason`. */
    error: 'effect-error',
    counter: 'effect-counter',
    pass: 'effect-pass',
    collect: 'effect-collect',
    /** How many of `repeat-hops` used no attempt. */
    waited: 'effect-waited',
    refusals: 'effect-refusals',
    paced: 'effect-paced',
    /** An earlier node's limiter key, set aside so that polls do not use up its allowance. */
    limiterKey: 'effect-limiter-key',
    started: 'effect-started',
    round: 'effect-round',
    page: 'effect-page',
    held: 'effect-held',
    paused: 'effect-paused',
    /** The batch's message has no body, which makes the bridge bring back the last reply's instead. */
    emptyBody: 'effect-empty-body',
    processFailures: 'effect-process-failures',
} as const;

export const CODE = {
    success: '0',
    repeat: '1001',
    forward: '1002',
    stop: '1003',
    limit: '1004',
    trash: '1006',
    page: '1010',
    emptyPage: '1011',
} as const;

export function textHeader(headers: Readonly<MessageHeaders>, name: string): string | undefined {
    const value = headers[name];
    return typeof value === 'number' ? String(value) : typeof value === 'string' && value !== '' ? value : undefined;
}

/** Zero when the header is absent or is not a count. */
export function countHeader(headers: Readonly<MessageHeaders>, name: string): number {
    const value = headers[name];
    const count = value === undefined ? 0 : Number(value);
    return Number.isSafeInteger(count) && count > 0 ? count : 0;
}

export function raiseHeader(headers: MessageHeaders, name: string): void {
    headers[name] = String(countHeader(headers, name) + 1);
}

export function removeHeaders(headers: MessageHeaders, names: readonly string[]): void {
    // Deleting is slow even for a name that is not there.
    for (const name of names) if (headers[name] !== undefined) Reflect.deleteProperty(headers, name);
}
