import type { Secrets } from './secrets';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
export type LogFields = Readonly<Record<string, string | number | boolean | undefined>>;
export type Log = Readonly<Record<Exclude<LogLevel, 'silent'>, (message: string, fields?: LogFields) => void>>;

const LONGEST_FIELD = 4096;

/** One JSON object a line, with every text masked. Callers pass no bodies and no query strings. */
export function createLog(threshold: LogLevel, secrets: Secrets, write: (line: string) => void = writeToStderr): Log {
    const at = (level: LogLevel): Log['info'] => {
        if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(threshold)) return () => undefined;
        return (message, fields) => {
            const entry: Record<string, unknown> = { time: Date.now(), level, message, ...fields };
            for (const [name, value] of Object.entries(entry)) {
                if (typeof value === 'string' && name !== 'level') entry[name] = secrets.mask(value, LONGEST_FIELD);
            }
            write(`${JSON.stringify(entry)}\n`);
        };
    };
    return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

let unwritten = '';

function flush(): void {
    process.off('exit', flush);
    process.stderr.write(unwritten);
    unwritten = '';
}

// A write to stderr is a blocking system call, so the lines of one turn of the event loop share one.
function writeToStderr(line: string): void {
    if (unwritten === '') {
        setImmediate(flush);
        process.on('exit', flush);
    }
    unwritten += line;
}
