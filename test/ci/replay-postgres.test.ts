import { freshPostgresUrl } from '../support/stores';
import { replayContract } from '../steps/replay-contract';

replayContract(freshPostgresUrl);
