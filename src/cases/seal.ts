import { Socket } from 'node:net';
import type { Environment } from '../base/settings';

/** What Node itself needs to find its temporary folder and its time zone. */
const SYSTEM_VARIABLE = /^(?:PATH|HOME|TZ|TMPDIR|TEMP|TMP|SystemRoot)$/i;

/**
 * Configured effects reach the world only through stand-ins, but a module's code could open a connection or read a
 * variable by itself. This takes both away for the rest of the process, and leaves it `environment`.
 */
export function sealProcess(environment: Environment): void {
    Socket.prototype.connect = (): never => {
        throw new Error("Nothing may open a connection in a test or a dry run. Send through the node's sender.");
    };
    const kept = Object.entries(environment).filter(([, value]) => value !== undefined);
    for (const name of Object.keys(process.env))
        if (!SYSTEM_VARIABLE.test(name)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, Object.fromEntries(kept));
}
