// Writes schema.json. Run it with: npx ts-node scripts/generate-schema.ts
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { schemaText } from '../src/cases/editor-schema';

writeFileSync(join(__dirname, '../schema.json'), `${schemaText()}\n`);
