// Apart from the tables, since the command line lists them in its help.

/**
 * What an operator sees. `overdue`: past its deadline, and no worker has acted on that. `answered`: ended, and the
 * message is about to go on. `abandoned`: Orchesty should have brought the message to its node, and has not.
 */
export const WAIT_STATES = ['open', 'overdue', 'answered', 'abandoned', 'early', 'finished'] as const;
export type WaitState = (typeof WAIT_STATES)[number];

/**
 * `pending`: its token is posted until a run brings it. `kept`: its wait is not open yet. `delivered`: it has ended
 * its wait. `failed`: its route could not be applied. `expired`: its wait never opened.
 * `dismissed`: an operator has given it up.
 */
export const EVENT_STATES = [
    'pending',
    'started',
    'kept',
    'delivered',
    'ignored',
    'failed',
    'expired',
    'dismissed',
] as const;
export type EventState = (typeof EVENT_STATES)[number];
