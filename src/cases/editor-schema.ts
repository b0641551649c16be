import { existsSync } from 'node:fs';
import { findConnectorFiles } from '../config/files';
import { configurationSchema } from '../describing/json-schema';
import { loadRuntime } from '../loading/load';
import { caseFileSchema } from './schema';

/** One schema for configuration files and files of cases, with the extensions in `connectors` when that exists. */
export function schemaText(connectors?: string): string {
    const modules = connectors !== undefined && existsSync(connectors) ? findConnectorFiles([connectors]).modules : [];
    const runtime = loadRuntime({ connectors: modules, environment: {} });
    void runtime.close();
    return JSON.stringify(configurationSchema(runtime.registry, caseFileSchema.shape), undefined, 1);
}
