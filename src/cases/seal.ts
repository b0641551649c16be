import { Socket } from 'node:net';
import type { Environment } from '../base/settings';

/** What Node itself needs to find its temporary folder and its time zone. */
const SYSTEM_VARIABLE = /^(?:PATH|HOME|TZ|TMPDIR|TEMP|TMP|SystemRoot)$/i;

function refuseConnection(): never {
    throw new Error("Nothing may open a connection in a test or a dry run. Send through the node's sender.");
}

/** For a process that must connect again afterwards, and does nothing else meanwhile. */
export async function withoutConnections<Result>(work: () => Promise<Result>): Promise<Result> {
    // eslint-disable-next-line @typescript-eslint/unbound-method -- it goes back to its place
    const { connect } = Socket.prototype;
    Socket.prototype.connect = refuseConnection;
    try {
        return await work();
    } finally {
        Socket.prototype.connect = connect;
    }
}

/**
 * Configured effects reach the world only through stand-ins, but a module's code could open a connection or read a
 * variable by itself. This takes both away for the rest of the process, and leaves it `environment`.
 */
export function sealProcess(environment: Environment): void {
    Socket.prototype.connect = refuseConnection;
    const kept = Object.entries(environment).filter(([, value]) => value !== undefined);
    for (const name of Object.keys(process.env))
        if (!SYSTEM_VARIABLE.test(name)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, Object.fromEntries(kept));
}
