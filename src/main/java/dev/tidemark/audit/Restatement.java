package dev.tidemark.audit;

import static java.util.stream.Collectors.joining;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** How two versions of a dimension's row differ. */
public final class Restatement {
    private Restatement() {}

    /** Each column that differs, with its two values on either side of an arrow. The versions are JSON objects. */
    public static String describe(String was, String now, String arrow) {
        JsonNode before = JsonMapper.shared().readTree(was);
        JsonNode after = JsonMapper.shared().readTree(now);
        return after.propertyNames().stream()
                .filter(name -> !name.startsWith("_") && !after.path(name).equals(before.path(name)))
                .map(name -> name + " " + plain(before.path(name)) + " " + arrow + " " + plain(after.path(name)))
                .collect(joining(", "));
    }

    private static String plain(JsonNode value) {
        return value.isString() ? value.asString().replace("+00:00", "Z") : value.isNull() ? "NULL" : value.toString();
    }
}
