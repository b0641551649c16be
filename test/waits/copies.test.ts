import { freshSqliteUrl } from '../support/stores';
import { describeCopies } from './copies-contract';

describeCopies(freshSqliteUrl);
