export const DAY_MS = 86_400_000;

/** How long the store keeps what only a redelivery needs. */
export const REDELIVERY_WINDOW_MS = 7 * DAY_MS;

/** How long the store keeps what a retry needs: longer than Orchesty keeps a message in the trash. */
export const RETRY_WINDOW_MS = 35 * DAY_MS;

/** How long the store keeps what belongs to one case, after its last change. */
export const CASE_LIFE_MS = 400 * DAY_MS;
