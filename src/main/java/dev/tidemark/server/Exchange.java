package dev.tidemark.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.store.DatabaseUrl;
import io.javalin.http.Context;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One request to the API: its parameters, its body and its answer. */
final class Exchange {
    static final int LARGEST_BODY = 8 << 20;

    private final Context context;
    private byte @Nullable [] body;

    /** Refuses any query parameter but these, so that a misspelt one is not passed over. */
    Exchange(Context context, String... parameters) {
        this.context = context;
        for (String name : context.queryParamMap().keySet()) {
            if (!List.of(parameters).contains(name)) {
                throw new Refused(
                        Refused.BAD_REQUEST,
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
            throw new Refused(Refused.BAD_REQUEST, "The parameter '" + name + "' must be " + wanted + ".");
        }
        return text(name);
    }

    /** No fewer bytes than {@link #body} will take. */
    int bodyBound() {
        long declared = context.req().getContentLengthLong();
        return declared < 0 ? LARGEST_BODY : (int) Math.min(declared, LARGEST_BODY);
    }

    byte[] body() {
        try {
            body = body == null ? context.req().getInputStream().readNBytes(LARGEST_BODY + 1) : body;
            if (body.length > LARGEST_BODY) {
                throw new Refused(Refused.TOO_LARGE, "A body may have up to 8 MB. Send the rows in smaller batches.");
            }
            return body;
        } catch (IOException broken) {
            throw new Refused(Refused.BAD_REQUEST, "The body ended before its length. Nothing was stored.");
        }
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
        try {
            context.req().getInputStream().skipNBytes(2L * LARGEST_BODY);
        } catch (IOException readAlready) {
            LoggerFactory.getLogger(Exchange.class).trace("The body has ended", readAlready);
        }
        answer(context, status, Json.object("error", DatabaseUrl.redact(message)));
    }

    /** A path with this request's parameters, and one of them set. */
    String with(String path, String name, long value) {
        Map<String, String> parameters = new TreeMap<>();
        context.queryParamMap().forEach((key, values) -> parameters.put(key, values.isEmpty() ? "" : values.get(0)));
        parameters.put(name, Long.toString(value));
        return parameters.entrySet().stream()
                .map(parameter -> parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8))
                .collect(joining("&", path + "?", ""));
    }
}
