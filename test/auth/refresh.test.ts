import { freshSqliteUrl } from '../support/stores';
import { refreshContract } from './refresh-contract';

refreshContract(freshSqliteUrl);
