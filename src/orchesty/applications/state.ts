import { unescape } from 'node:querystring';
import type { Owner } from './install-records';

// The OAuth2 `state` is `user:application` in the SDK. Orchesty 3.0 finds the worker by a third part.

export function stateOf({ user, application, worker = '' }: Owner, nonce = ''): string {
    const parts = [user.replace(/[%:]/g, encodeURIComponent), application, worker, nonce];
    return Buffer.from(parts.join(':').replace(/:+$/, '')).toString('base64url');
}

export function readState(state: string): Owner & { nonce: string } {
    const [user = '', application = '', worker, nonce = ''] = Buffer.from(state, 'base64url').toString().split(':');
    return { user: unescape(user), application, worker: worker || undefined, nonce };
}
