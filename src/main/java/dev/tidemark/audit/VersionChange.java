package dev.tidemark.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.QueryResult;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** How two versions of a dimension's row differ. */
public final class VersionChange {
    private VersionChange() {}

    /** For a row of {@code diff_events}: each column that differs, with its two values on either side of an arrow. */
    public static String describe(QueryResult.Row event, String arrow) {
        String was = event.get("_old_version");
        String now = event.get("_new_version");
        if (was == null || now == null) {
            return version(was, event.get("_old_outcome")) + " " + arrow + " "
                    + version(now, event.get("_new_outcome"));
        }
        JsonNode before = JsonMapper.shared().readTree(was);
        JsonNode after = JsonMapper.shared().readTree(now);
        return after.propertyNames().stream()
                .filter(name -> !name.startsWith("_") && !after.path(name).equals(before.path(name)))
                .map(name -> name + " " + plain(before.path(name)) + " " + arrow + " " + plain(after.path(name)))
                .collect(joining(", "));
    }

    /** A stopped event without a version may be one whose run did not keep it, so only its outcome is certain. */
    private static String version(@Nullable String json, @Nullable String outcome) {
        if (json != null) {
            return "_seq " + JsonMapper.shared().readTree(json).path("_seq");
        }
        return "accepted".equals(outcome) || "backfilled".equals(outcome) ? "no match" : String.valueOf(outcome);
    }

    private static String plain(JsonNode value) {
        return value.isString() ? value.asString().replace("+00:00", "Z") : value.isNull() ? "NULL" : value.toString();
    }
}
