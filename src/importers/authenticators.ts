import type { DraftRecord } from './layout';

export function tokenAuthenticator(token: string, placement: DraftRecord = { bearer: true }): DraftRecord {
    return { type: 'HttpTokenAuthenticator', ...placement, token };
}

export function basicAuthenticator(username: string, password: string): DraftRecord {
    return { type: 'HttpBasicAuthenticator', username, password };
}

export function certificateAuthenticator(keys: DraftRecord): DraftRecord {
    return { type: 'HttpCertificateAuthenticator', ...keys };
}

export function combinedAuthenticator(authenticators: readonly (string | DraftRecord)[]): DraftRecord {
    return { type: 'HttpCombinedAuthenticator', authenticators };
}
