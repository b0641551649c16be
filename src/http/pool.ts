import type { Client } from 'undici';
import { Connection } from './connection';
import type { Dialer } from './dialer';

const CLIENT_OPTIONS: Client.Options = {
    // A call has one total deadline instead.
    headersTimeout: 0,
    bodyTimeout: 0,
    keepAliveTimeout: 4_000,
    keepAliveMaxTimeout: 30_000,
    maxHeaderSize: 64 * 1024,
};

/**
 * A server that closes an idle connection just as a request leaves makes the outcome unknowable. Few close
 * sooner than after two seconds, so a request that changes something only takes a connection fresher than this.
 */
const FRESH_MS = 1_000;

/** The connections to one origin. The most recently used goes first, so the spare ones expire. */
export class Pool {
    private readonly idle: Connection[] = [];
    private isRetired = false;

    public constructor(private readonly dialer: Dialer) {}

    public take(method: string): Connection {
        const freshest = this.idle.pop();
        if (freshest !== undefined) {
            if (method === 'GET' || performance.now() - freshest.idleSince < FRESH_MS) return freshest;
            freshest.destroy();
        }
        const connection: Connection = new Connection(this.dialer, CLIENT_OPTIONS, () => {
            const position = this.idle.indexOf(connection);
            if (position >= 0) this.idle.splice(position, 1);
        });
        return connection;
    }

    public giveBack(connection: Connection): void {
        connection.idleSince = performance.now();
        // Not at once: undici is still parsing on this connection.
        if (this.isRetired) queueMicrotask(() => connection.destroy());
        else this.idle.push(connection);
    }

    /** Closes idle connections now, and the others when their call ends. */
    public retire(): void {
        this.isRetired = true;
        for (const connection of this.idle.splice(0)) connection.destroy();
    }
}
