import { setMaxListeners } from 'node:events';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
    type CallToolRequest,
    CallToolRequestSchema,
    type CallToolResult,
    ErrorCode,
    ListToolsRequestSchema,
    McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv-provider.js';
import { hasCode, messageOf } from '../base/errors';
import { suggest } from '../base/suggest';
import type { ValueRecord } from '../language/value';
import type { Runtime } from '../loading/load';
import type { DirectCaller } from '../orchesty/direct';
import { unavailable } from '../runtime/running/result';
import { type Calling, ToolCall } from './call';
import { errorResult, unfinishedResult } from './results';
import { type Tool, toolsOf } from './tool';

/** The tools of one configuration, for any number of clients. */
export class Toolbox {
    private readonly tools: ReadonlyMap<string, Tool>;
    private readonly calling: Calling;
    /** Over HTTP each request has a server of its own, which would otherwise make one. */
    private readonly validator = new AjvJsonSchemaValidator();
    private readonly stopping = new AbortController();
    private readonly running = new Set<Promise<unknown>>();

    public constructor(runtime: Runtime, caller: DirectCaller, user: string) {
        this.tools = toolsOf(runtime);
        this.calling = { host: runtime.host, caller, user, stopping: this.stopping.signal };
        setMaxListeners(0, this.stopping.signal);
    }

    /** Answers the client at the other end of `transport`. */
    public connect(transport: Transport): Promise<void> {
        const { name, version } = require('../../package.json') as { name: string; version: string };
        // Its own handlers take only Zod's schemas.
        const { server } = new McpServer(
            { name, version },
            { capabilities: { tools: {} }, jsonSchemaValidator: this.validator },
        );
        server.setRequestHandler(ListToolsRequestSchema, () => ({
            tools: Array.from(this.tools.values(), ({ listing }) => listing),
        }));
        server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
            const call = this.call(params);
            this.running.add(call);
            return call.finally(() => this.running.delete(call));
        });
        return server.connect(transport);
    }

    /** Lets each call's delivery finish, and makes no further one. */
    public async stop(): Promise<void> {
        this.stopping.abort();
        this.calling.host.pacer.stop();
        await Promise.allSettled(this.running);
    }

    private async call({ name, arguments: args = {}, _meta }: CallToolRequest['params']): Promise<CallToolResult> {
        const tool = this.tools.get(name);
        if (tool === undefined)
            throw new McpError(
                ErrorCode.InvalidParams,
                `There is no tool "${name}".${suggest(name, this.tools.keys())}`,
            );
        const trace = { traceparent: _meta?.traceparent, tracestate: _meta?.tracestate };
        try {
            return await new ToolCall(this.calling, tool, tool.read(args as ValueRecord), trace).run();
        } catch (error) {
            const reason = this.calling.host.secrets.mask(messageOf(error));
            return hasCode(error, 'store')
                ? unfinishedResult(reason, unavailable(reason).seconds, tool.writes)
                : errorResult(reason);
        }
    }
}
