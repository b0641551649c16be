import type { Secrets } from '../base/secrets';
import type { HttpRequest } from '../http/types';
import type { AProcessDto } from './sdk';
import type { PostBody } from './worker-api-queue';

export type ReportLevel = 'debug' | 'info' | 'warn' | 'error';

const LONGEST_URL = 1024;
const LONGEST_LINE = 2048;

/** The body of `POST /metrics/connectors`, or undefined outside a node: worker-api insists on a node and a user. */
export function connectorMetric(
    { origin, path }: HttpRequest,
    status: number,
    startedAt: number,
    dto: AProcessDto,
    secrets: Secrets,
    describeError?: (node: string) => string,
): PostBody | undefined {
    const nodeId = dto.getHeader('node-id');
    if (nodeId === undefined) return undefined;
    // Orchesty 3.0 groups its Connectors page by these tags; 2.1 sends no node name, and refuses them and the error.
    const nodeName = dto.getHeader('node-name');
    const endedAt = Date.now();
    const fields = {
        created: '',
        sent_request_total_duration: endedAt - startedAt,
        response_code: status,
        response_error: nodeName && describeError?.(nodeName),
    };
    const tags = {
        user_id: dto.getUser() ?? 'orchesty',
        node_id: nodeId,
        node_name: nodeName,
        topology_id: nodeName && dto.getHeader('topology-id'),
        application_id: dto.getCurrentApp() || undefined,
        correlation_id: dto.getHeader('correlation-id'),
        url: '',
    };
    const complete = (): Record<string, unknown> => {
        const query = path.indexOf('?');
        fields.created = new Date(endedAt).toISOString();
        tags.url = secrets.mask(origin + (query < 0 ? path : path.slice(0, query)), LONGEST_URL);
        return { fields, tags };
    };
    const isLong = path.length > LONGEST_URL || (fields.response_error?.length ?? 0) > LONGEST_URL;
    return isLong ? complete() : complete;
}

/** The body of `POST /logger/logs`, which the admin shows on its log page. */
export function adminLogLine(level: ReportLevel, message: string, dto: AProcessDto, secrets: Secrets): PostBody {
    return {
        previousNodeId: dto.getHeader('previous-node-id'),
        nodeId: dto.getHeader('node-id'),
        nodeName: dto.getHeader('node-name'),
        correlationId: dto.getHeader('correlation-id'),
        topologyId: dto.getHeader('topology-id'),
        processId: dto.getHeader('process-id'),
        parentId: dto.getHeader('parent-id'),
        sequenceId: dto.getHeader('sequence-id', '0'),
        userId: dto.getUser(),
        applications: dto.getHeader('applications'),
        timestamp: Date.now(),
        service: 'sdk',
        levelName: level,
        message: secrets.mask(message, LONGEST_LINE),
        isForUi: true,
    };
}
