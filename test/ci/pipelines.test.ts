import { countOnTwoReplicas } from '../support/counting';
import { freshPostgresUrl } from '../support/stores';

test('1,000 concurrent increments of shared state on two replicas with PostgreSQL give 1,000', async () => {
    await countOnTwoReplicas(await freshPostgresUrl());
});
