/** Node fires a longer timer at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Waits for `work` to succeed or fail, but no longer than `ms`. */
export async function settledWithin(ms: number, work: Promise<unknown>): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([work.catch(() => undefined), new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
    clearTimeout(timer);
}
