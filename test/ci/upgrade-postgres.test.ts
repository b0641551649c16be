import { freshPostgresUrl, onPostgres } from '../support/stores';
import { upgradeContract } from '../upgrade/contract';

upgradeContract('postgres', async (scripts) => {
    const url = await freshPostgresUrl();
    for (const script of scripts) await onPostgres(script, url);
    return url;
});
