/** A secret with everything that an encoder changes. Its middle survives each of them, so a leak is easy to find. */
export const plant = (kind: string) => `å"b/ PLANTED${kind} +'&<?>\\ø`;

const MARKER = /planted\w*/gi;

/** The planted secrets that can be read from `text`, also inside base64. */
export function leaksIn(text: string) {
    const decoded = (text.match(/[\w+/-]{12,}/g) ?? []).flatMap((run) =>
        [0, 1, 2, 3].map((skipped) => Buffer.from(run.slice(skipped), 'base64').toString('latin1')),
    );
    return [...new Set([text, ...decoded].join('\n').match(MARKER))];
}

export const base64 = (text: string) => Buffer.from(text).toString('base64');
export const inJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** Plainly, percent-encoded, JSON-escaped and in base64. */
export const echoOf = (secret: string) =>
    [secret, encodeURIComponent(secret), inJson(secret), base64(secret)].join(' ');
