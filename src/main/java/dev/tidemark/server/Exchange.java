package dev.tidemark.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.system.Errors;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/** One request to the API: its parameters, its body and its answer. */
final class Exchange {
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(30);

    private final Context context;

    /** Refuses any query parameter that is not listed, so that a misspelt one is not silently ignored. */
    Exchange(Context context, String... parameters) {
        this.context = context;
        for (String name : context.queryParamMap().keySet()) {
            if (!List.of(parameters).contains(name)) {
                throw new HttpError(
                        HttpError.BAD_REQUEST,
                        "Unknown parameter " + Words.quote(name) + ". " + Words.suggest(name, List.of(parameters)));
            }
        }
    }

    String path(String name) {
        return context.pathParam(name);
    }

    Optional<String> text(String name) {
        return Optional.ofNullable(context.queryParam(name));
    }

    Optional<String> header(String name) {
        return Optional.ofNullable(context.header(name));
    }

    boolean flag(String name) {
        return matching(name, "true|false", "true or false").equals(Optional.of("true"));
    }

    Optional<String> matching(String name, String form, String wanted) {
        if (text(name).filter(value -> !value.matches(form)).isPresent()) {
            throw new HttpError(HttpError.BAD_REQUEST, "The parameter '" + name + "' must be " + wanted + ".");
        }
        return text(name);
    }

    Exchange header(String name, String value) {
        context.header(name, value);
        return this;
    }

    void answer(int status, Object json) {
        answer(context, status, json);
    }

    static void answer(Context context, int status, Object json) {
        context.status(status).contentType("application/json").result((Json.text(json) + "\n").getBytes(UTF_8));
    }

    /** Answers with an error. The body is read first, since a client that is cut off while sending sees no answer. */
    static void fail(Context context, int status, String message) {
        boolean awaitsConsent = "100-continue".equalsIgnoreCase(context.header("Expect"))
                && context.req().getContentLengthLong() > Body.LARGEST;
        if (!awaitsConsent) {
            drain(context);
        }
        answer(context, status, Json.object("error", Errors.redact(message)));
    }

    private static void drain(Context context) {
        long start = System.nanoTime();
        byte[] ignored = new byte[1 << 14];
        try {
            InputStream body = context.req().getInputStream();
            for (int read = 0; read >= 0 && System.nanoTime() - start < LONGEST_DRAIN.toNanos(); ) {
                read = body.read(ignored);
            }
        } catch (IOException readAlready) {
            LoggerFactory.getLogger(Exchange.class).trace("The body has ended", readAlready);
        }
    }

    /**
     * Builds a link to {@code path} with this request's query parameters, and with {@code name} set to {@code value}.
     */
    String with(String path, String name, long value) {
        Map<String, String> parameters = new TreeMap<>();
        context.queryParamMap().forEach((key, values) -> parameters.put(key, values.isEmpty() ? "" : values.get(0)));
        parameters.put(name, Long.toString(value));
        return parameters.entrySet().stream()
                .map(parameter -> parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8))
                .collect(joining("&", path + "?", ""));
    }
}
