package dev.tidemark.json;

import dev.tidemark.definition.Words;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Builds what {@code --json} prints. Keys are a promise to programs, so each is written out where it is used. */
public final class Json {
    private Json() {}

    /** An object from keys and values in turn. Times and constants become text. */
    public static Map<String, @Nullable Object> object(@Nullable Object... keysAndValues) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            Object value = keysAndValues[i + 1];
            object.put(
                    String.valueOf(keysAndValues[i]),
                    value instanceof Enum<?> constant
                            ? Words.of(constant)
                            : value instanceof Instant ? value.toString() : value);
        }
        return object;
    }

    public static String text(Object value) {
        return JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(value);
    }
}
