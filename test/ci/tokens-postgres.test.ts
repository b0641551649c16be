import { freshPostgresUrl } from '../support/stores';
import { refreshContract } from '../auth/refresh-contract';

refreshContract(freshPostgresUrl);
