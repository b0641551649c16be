/** Far enough to change every part of a date and a time. */
const SHIFT_MS = ((400 * 24 + 13) * 3600 + 7 * 60 + 7) * 1000 + 123;

export function anotherDay(): number {
    return Date.now() + SHIFT_MS;
}

/** Runs `work` while the whole process's clock stands still at `time`. */
export async function atTime<Result>(time: number, work: () => Promise<Result>): Promise<Result> {
    const RealDate = Date;
    const now = (): number => time;
    globalThis.Date = new Proxy(RealDate, {
        construct: (target, given: unknown[], subclass) =>
            Reflect.construct(target, given.length === 0 ? [now()] : given, subclass) as Date,
        get: (target, key) => (key === 'now' ? now : (Reflect.get(target, key) as unknown)),
    });
    try {
        return await work();
    } finally {
        globalThis.Date = RealDate;
    }
}
