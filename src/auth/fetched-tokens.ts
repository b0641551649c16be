import type { Send } from '../http/types';
import { toText } from '../language/json';
import type { Authenticate, Caller } from './define';
import type { Token } from './lifetime';
import type { TokenSender } from './renewal';
import { type FetchToken, TokenCache, type TokenSlot } from './token-cache';

/** One token serves all callers with the same `credentialsOf`, unless fetching it turns out to read who the user is. */
export function fetchedTokens(
    name: string,
    sender: TokenSender,
    fetch: (caller: Caller, refused: string | undefined) => Promise<Token>,
    credentialsOf: (caller: Caller) => string = () => '',
): { authenticate: Authenticate; tokenOfUser: (caller: Caller) => Token | Promise<Token> } {
    const cache = new TokenCache(name);
    let isPersonal = false;
    const fetchForAll = async (caller: Caller, refused: string | undefined): Promise<Token> => {
        const get: Caller['get'] = (wanted) => {
            if (wanted !== 'UserId' && wanted !== 'User') return caller.get(wanted);
            isPersonal = true;
            throw new Error('The login depends on the user.');
        };
        const fetched = await fetch({ install: undefined, send: caller.send, get }, refused);
        if (isPersonal) throw new Error('The login depends on the user.');
        return fetched;
    };
    const fetchFor =
        (caller: Caller): FetchToken =>
        (refused) =>
            fetch(caller, refused);
    const userSlot = (caller: Caller): TokenSlot =>
        cache.slotOf(caller, `user ${JSON.stringify(toText(caller.get('UserId')))}${credentialsOf(caller)}`);
    const sendAsUser: Authenticate = (request, caller, next) =>
        sender.renewing(request, next, userSlot(caller), fetchFor(caller));
    const authenticate: Authenticate = (request, caller, next) => {
        if (isPersonal || caller.install !== undefined) return sendAsUser(request, caller, next);
        let hasSent = false;
        const send: Send = (authenticated) => ((hasSent = true), next(authenticated));
        return sender
            .renewing(request, send, cache.slotOf(caller, credentialsOf(caller)), (refused) =>
                fetchForAll(caller, refused),
            )
            .catch((error: unknown) => {
                if (isPersonal && !hasSent) return sendAsUser(request, caller, next);
                throw error;
            });
    };
    return { authenticate, tokenOfUser: (caller) => userSlot(caller).get(fetchFor(caller)) };
}
