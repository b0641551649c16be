export type MessageHeaders = Record<string, unknown>;

/** The value of each header that was set, and null for one that was removed. */
export type HeaderChanges = Readonly<Record<string, unknown>>;

/** The headers that operators read and set. */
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

export function copyHeaders(headers: Readonly<MessageHeaders>): MessageHeaders {
    // Adding to a copy made by spreading takes microseconds longer.
    return Object.assign({}, headers);
}

export function removeHeaders(headers: MessageHeaders, names: readonly string[]): void {
    // Deleting is slow even for a name that is not there.
    for (const name of names) if (headers[name] !== undefined) Reflect.deleteProperty(headers, name);
}

/** What gives `names` the values that they have in `headers`. */
export function headerValues(headers: Readonly<MessageHeaders>, names: readonly string[]): HeaderChanges {
    const values: MessageHeaders = {};
    for (const name of names) values[name] = headers[name] ?? null;
    return values;
}

export function headerChanges(before: Readonly<MessageHeaders>, after: Readonly<MessageHeaders>): HeaderChanges {
    const names = before === after ? [] : Object.keys({ ...before, ...after });
    return headerValues(
        after,
        names.filter((name) => before[name] !== after[name]),
    );
}

export function changeHeaders(headers: MessageHeaders, changes: HeaderChanges): MessageHeaders {
    for (const [name, value] of Object.entries(changes)) {
        if (value === null) removeHeaders(headers, [name]);
        else headers[name] = value;
    }
    return headers;
}
