import { freshSqliteUrl } from '../support/stores';
import { replayContract } from './replay-contract';

replayContract(freshSqliteUrl);
