import { ROOT_CONTEXT } from '@opentelemetry/api';
import { ExportResultCode } from '@opentelemetry/core';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import {
    BasicTracerProvider,
    BatchSpanProcessor,
    RandomIdGenerator,
    type SpanExporter,
} from '@opentelemetry/sdk-trace-base';
import { asSentence, messageOf } from '../base/errors';
import type { Log } from '../base/log';
import { settledWithin } from '../base/timers';
import type { Host } from '../runtime/host';
import { type Provider, tracerOf } from './provider';

const FLUSH_WITHIN_MS = 2000;

export interface Collector {
    readonly url: string;
    readonly isJson: boolean;
}

function exporterFor({ url, isJson }: Collector): SpanExporter {
    const { OTLPTraceExporter } = isJson
        ? (require('@opentelemetry/exporter-trace-otlp-http') as typeof import('@opentelemetry/exporter-trace-otlp-http'))
        : (require('@opentelemetry/exporter-trace-otlp-proto') as typeof import('@opentelemetry/exporter-trace-otlp-proto'));
    return new OTLPTraceExporter({ url });
}

/** OpenTelemetry says nothing of a collector that is down. This logs one line for each outage. */
function logging(exporter: SpanExporter, log: Log): SpanExporter {
    let isDown = false;
    return {
        export: (spans, done) =>
            exporter.export(spans, (result) => {
                const hasFailed = result.code === ExportResultCode.FAILED;
                if (hasFailed && !isDown)
                    log.warn(
                        `Spans are dropped until the collector takes them: ${asSentence(messageOf(result.error))}`,
                    );
                else if (isDown && !hasFailed) log.info('The collector takes spans again.');
                isDown = hasFailed;
                // Told of a failure, the queue runs one more export at a time, and holds that many more spans.
                done({ code: ExportResultCode.SUCCESS });
            }),
        shutdown: () => exporter.shutdown(),
    };
}

/** Sends spans in the background, from a queue of bounded length. It is not registered, so the worker's code still can. */
export function exportingProvider(host: Host, collector: Collector): Provider {
    const random = new RandomIdGenerator();
    let nextTraceId = '';
    const provider = new BasicTracerProvider({
        resource: defaultResource()
            .merge(resourceFromAttributes({ 'service.name': 'orchesty-effects' }))
            .merge(detectResources({ detectors: [envDetector] })),
        idGenerator: { generateTraceId: () => nextTraceId, generateSpanId: () => random.generateSpanId() },
        spanProcessors: [new BatchSpanProcessor(logging(exporterFor(collector), host.log))],
    });
    host.onClose(() => settledWithin(FLUSH_WITHIN_MS, provider.shutdown()));
    const tracer = tracerOf(provider);
    return {
        tracer,
        isShared: false,
        startRoot(name, options, traceId) {
            nextTraceId = traceId;
            return tracer.startSpan(name, options, ROOT_CONTEXT);
        },
    };
}
