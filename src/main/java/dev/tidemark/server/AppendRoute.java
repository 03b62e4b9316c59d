package dev.tidemark.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.app.AppendRows;
import dev.tidemark.app.Application;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.LoadShedding;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.Appended;
import dev.tidemark.ingest.Appender;
import dev.tidemark.json.Json;
import io.javalin.http.Context;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code POST /v1/inputs/{name}/rows}. */
final class AppendRoute {
    private static final Map<String, String> FILE_NAMES = Map.of(
            "application/json", "body.json",
            "application/x-ndjson", "body.jsonl",
            "application/jsonl", "body.jsonl",
            "text/csv", "body.csv");
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([^\";\\s]+)");

    /**
     * How many batches may be routed to the quarantine or dropped at once. That is cheaper than storing them, but still
     * takes memory and a connection.
     */
    static final int SHEDDERS = 2;

    private final Application app;
    private final AppendLimiter limiter;
    private final Metrics metrics;
    private final Semaphore shedders = new Semaphore(SHEDDERS);
    private final Map<String, DropAllowance> allowances = new ConcurrentHashMap<>();
    private final InputLookups inputs;

    AppendRoute(Application app, AppendLimiter limiter, Metrics metrics) {
        this.app = app;
        inputs = new InputLookups(app);
        this.limiter = limiter;
        this.metrics = metrics;
    }

    void handle(Context context) {
        long start = System.nanoTime();
        Exchange exchange = new Exchange(context, "quarantine");
        inputs.recent(exchange.path("name")).ifPresent(known -> refuseEarly(exchange, known));
        Input input = inputs.current(exchange.path("name"));
        LoadShedding shed = sheddingOf(input);
        DropAllowance allowance = allowances.computeIfAbsent(input.name(), first -> new DropAllowance());
        Appender appender = new AppendRows(app).batch(input, fileName(exchange), charset(exchange), key(exchange));
        boolean quarantine = exchange.flag("quarantine");
        long preparing = System.nanoTime() - start;

        Optional<Appended> outcome;
        // Receive the whole body first, so that a slow sender does not hold a place in the queue or a writer.
        try (Body body = Body.receive(context)) {
            // The time spent receiving the body is the sender's, so it does not count towards the latency target.
            AppendLimiter.Batch batch = new AppendLimiter.Batch(input, System.nanoTime() - preparing, bytes(context));
            outcome = HttpError.as(
                    HttpError.UNPROCESSABLE,
                    () -> limiter.pass(batch, () -> appender.store(body.bytes(), quarantine))
                            .or(() -> shed(batch, shed, allowance, appender, body)));
        }
        if (outcome.isEmpty()) {
            throw defer(exchange, input);
        }
        Appended appended = outcome.get();
        if (!appended.repeated()) {
            allowance.earn(shed, appended.rows());
            metrics.appended(input, appended, Duration.ofNanos(System.nanoTime() - start));
        }
        exchange.answer(
                appended.routed() + appended.dropped() > 0 ? 202 : 200,
                Json.object(
                        "load_id",
                        appended.loadId(),
                        "rows",
                        appended.rows(),
                        "quarantined",
                        appended.quarantined(),
                        "routed",
                        appended.routed(),
                        "dropped",
                        appended.dropped(),
                        "repeated",
                        appended.repeated(),
                        "warnings",
                        appended.warnings()));
    }

    /** Defers a batch that could be neither stored nor shed, without asking the database for the definition. */
    private void refuseEarly(Exchange exchange, InputLookups.Known known) {
        int approaching = known.underWay().get();
        boolean mayBeShed = sheddingOf(known.input()).policy() != LoadShedding.Policy.DEFER
                && shedders.availablePermits() > Math.max(0, approaching - AppendLimiter.WRITERS);
        if (!mayBeShed && limiter.refusesEarly(known.input(), approaching)) {
            throw defer(exchange, known.input());
        }
    }

    private static LoadShedding sheddingOf(Input input) {
        return input instanceof EventStream stream ? stream.shed() : LoadShedding.DEFER;
    }

    private HttpError defer(Exchange exchange, Input input) {
        metrics.deferred(input);
        exchange.header("Retry-After", Long.toString(limiter.secondsUntilOpen(input)));
        return new HttpError(
                HttpError.TOO_MANY,
                "The server is overloaded, and stored nothing. Send the rows again after Retry-After.");
    }

    private Optional<Appended> shed(
            AppendLimiter.Batch batch, LoadShedding shed, DropAllowance allowance, Appender appender, Body body) {
        if (shed.policy() == LoadShedding.Policy.DEFER || !shedders.tryAcquire()) {
            return Optional.empty();
        }
        try {
            return limiter.shed(
                    batch,
                    () -> shed.policy() == LoadShedding.Policy.ROUTE
                            ? Optional.of(appender.route(body.bytes()))
                            : appender.drop(body.bytes(), rows -> allowance.spend(shed, rows)));
        } finally {
            shedders.release();
        }
    }

    /** A chunked body declares no length, and counts as the largest. */
    private static long bytes(Context context) {
        long declared = context.req().getContentLengthLong();
        return declared < 0 ? Body.LARGEST : declared;
    }

    private static String fileName(Exchange exchange) {
        String type = exchange.header("Content-Type")
                .orElse("")
                .replaceFirst(";.*", "")
                .strip()
                .toLowerCase(Locale.ROOT);
        String name = FILE_NAMES.get(type);
        if (name == null
                || !exchange.header("Content-Encoding").orElse("identity").equals("identity")) {
            throw new HttpError(
                    HttpError.UNSUPPORTED_TYPE,
                    "Send the rows uncompressed, with the Content-Type application/json,"
                            + " application/x-ndjson or text/csv.");
        }
        return name;
    }

    private static Charset charset(Exchange exchange) {
        Matcher named = CHARSET.matcher(exchange.header("Content-Type").orElse(""));
        try {
            return named.find() ? Charset.forName(named.group(1)) : UTF_8;
        } catch (IllegalArgumentException unknown) {
            throw new HttpError(
                    HttpError.UNSUPPORTED_TYPE,
                    "The charset " + Words.quote(named.group(1)) + " is unknown. Send UTF-8.");
        }
    }

    private static @Nullable String key(Exchange exchange) {
        String key = exchange.header("Idempotency-Key").orElse(null);
        if (key != null && !key.matches("[ -~]{1,255}")) {
            throw new HttpError(HttpError.BAD_REQUEST, "An Idempotency-Key has from 1 to 255 ASCII characters.");
        }
        return key;
    }
}
