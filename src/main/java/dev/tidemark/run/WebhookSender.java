package dev.tidemark.run;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.RunPolicy;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.system.Pause;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Posts a run's failure, or its failed checks, to the pipeline's webhook. If the post fails, that is logged and does
 * not affect the run.
 */
final class WebhookSender {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookSender.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(300);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(60);
    private static final int ATTEMPTS = 3;

    private final Pipeline pipeline;
    private final String traceId;
    private final Map<String, String> environment;

    WebhookSender(Pipeline pipeline, String traceId, Map<String, String> environment) {
        this.pipeline = pipeline;
        this.traceId = traceId;
        this.environment = environment;
    }

    void failed(@Nullable Integer runId, String error) {
        post("failed", runId, pipeline.name() + " failed: " + error, List.of());
    }

    void completed(RunReport report) {
        List<CheckResult> breaches =
                report.checks().stream().filter(check -> !check.passed()).toList();
        if (!breaches.isEmpty()) {
            boolean blocked = report.run().status() == Run.Status.BLOCKED;
            String text = breaches.stream()
                    .map(check -> check.name() + ": " + check.detail())
                    .collect(joining("\n", pipeline.name() + (blocked ? " is blocked.\n" : " has warnings.\n"), ""));
            post(blocked ? "blocked" : "warned", report.run().id(), text, breaches);
        }
    }

    private void post(String event, @Nullable Integer runId, String text, List<CheckResult> breaches) {
        RunPolicy.Webhook webhook = pipeline.runPolicy().webhook();
        if (webhook == null) {
            return;
        }
        String url = webhook.isVariable() ? environment.getOrDefault(webhook.target(), "") : webhook.target();
        if (!RunPolicy.Webhook.isUrl(url)) {
            LOG.warn(
                    "[{}] The webhook was not called: {} does not hold an http or https URL",
                    traceId,
                    webhook.target());
            return;
        }
        ObjectNode body = JsonMapper.shared().createObjectNode();
        body.put("event", event)
                .put("pipeline", pipeline.name())
                .put("run_id", runId)
                .put("trace_id", traceId)
                .put("text", text);
        ArrayNode checks = body.putArray("checks");
        breaches.forEach(check -> checks.addObject()
                .put("name", check.name())
                .put("severity", check.severity())
                .put("value", check.value())
                .put("bound", check.bound())
                .put("detail", check.detail()));
        send(HttpRequest.newBuilder(URI.create(url))
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
                .build());
    }

    /** The URL is never logged: it is often a secret. */
    private void send(HttpRequest request) {
        HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(TIMEOUT)
                .build();
        String problem = "";
        Duration asked = Duration.ZERO;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            if (asked.compareTo(LONGEST_WAIT) > 0) {
                problem += ", and asked for a wait of more than " + LONGEST_WAIT.toSeconds() + " seconds";
                break;
            }
            Pause.of(Collections.max(List.of(asked, BETWEEN_ATTEMPTS.multipliedBy(attempt))));
            asked = Duration.ZERO;
            try {
                HttpResponse<InputStream> response = client.send(request, HttpResponse.BodyHandlers.ofInputStream());
                response.body().close(); // unread, because the timeout covers only the headers
                if (response.statusCode() / 100 == 2) {
                    return;
                }
                problem = "it answered " + response.statusCode();
                asked = response.headers()
                        .firstValue("Retry-After")
                        .map(WebhookSender::waitOf)
                        .orElse(Duration.ZERO);
            } catch (IOException unreachable) {
                problem = "it could not be reached";
            } catch (InterruptedException interrupted) {
                throw Pause.interruption(interrupted);
            }
        }
        LOG.warn("[{}] The webhook of {} failed: {}", traceId, pipeline.name(), problem);
    }

    /** Parses a {@code Retry-After} header, which holds either a number of seconds or a date. */
    private static Duration waitOf(String retryAfter) {
        try {
            return retryAfter.matches("\\d{1,18}")
                    ? Duration.ofSeconds(Long.parseLong(retryAfter))
                    : Duration.between(
                            Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(retryAfter, Instant::from));
        } catch (DateTimeException malformed) {
            return Duration.ZERO;
        }
    }
}
