package dev.tidemark.plan;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A plan as it is stored. Every key is written out here, so that renaming something in Java cannot change the format.
 *
 * <pre>{@code
 * {"format": 1, "rules": 1, "streams": ["orders"], "relations": {"windows": [
 *     {"name": "city", "type": "text", "role": "group", "position": 4, "array": false, "counted": true}, ...]},
 *  "storage": {"format": 2, "origins": [
 *     {"column": "city", "input": "shops", "input_column": "city", "found_by": "_shops_seq"}, ...]}}
 * }</pre>
 */
public final class PlanJson {
    private static final int FORMAT = 1;

    private PlanJson() {}

    public static String write(Plan plan) {
        ObjectNode json =
                JsonMapper.shared().createObjectNode().put("format", FORMAT).put("rules", plan.rulesVersion());
        plan.streams().forEach(json.putArray("streams")::add);
        ObjectNode relations = json.putObject("relations");
        plan.relations().forEach((relation, columns) -> write(columns, relations.putArray(Words.of(relation))));
        ObjectNode storage =
                json.putObject("storage").put("format", plan.storage().format());
        if (!plan.storage().hidden().isEmpty()) {
            write(plan.storage().hidden(), storage.putArray("hidden"));
        }
        if (plan.hasUpstream()) {
            storage.put("upstream", true);
        }
        ArrayNode origins = storage.putArray("origins");
        plan.storage()
                .origins()
                .forEach(origin -> origins.addObject()
                        .put("column", origin.column())
                        .put("input", origin.input())
                        .put("input_column", origin.inputColumn())
                        .put("found_by", origin.foundBy()));
        return json.toString();
    }

    private static void write(List<ResultColumn> columns, ArrayNode array) {
        columns.forEach(column -> array.addObject()
                .put("name", column.name())
                .put("type", Words.of(column.type()))
                .put("role", Words.of(column.role()))
                .put("position", column.column().position())
                .put("array", column.array())
                .put("counted", column.counted()));
    }

    /** Refuses a plan that a newer release stored, since its runs would come out wrong under this one's rules. */
    public static Plan read(String text) {
        JsonNode json = JsonMapper.shared().readTree(text);
        int rules = json.required("rules").asInt();
        Storage storage = json.has("storage") ? storage(json.required("storage")) : Storage.FIRST;
        if (json.required("format").asInt() > FORMAT
                || rules > Plan.CURRENT_RULES
                || storage.format() > Storage.BLOCKS) {
            throw TidemarkException.system(
                    "A newer Tidemark applied a definition to this database, under rules that this one does not know."
                            + " Upgrade Tidemark.");
        }
        Map<Relation, List<ResultColumn>> relations = new HashMap<>();
        json.required("relations")
                .forEachEntry((relation, columns) -> relations.put(
                        constant(Relation.class, relation),
                        columns.valueStream().map(PlanJson::column).toList()));
        return new Plan(
                rules,
                json.required("streams").valueStream().map(JsonNode::asString).toList(),
                relations,
                storage);
    }

    private static Storage storage(JsonNode json) {
        return new Storage(
                json.required("format").asInt(),
                json.required("origins")
                        .valueStream()
                        .map(origin -> new Storage.Origin(
                                origin.required("column").asString(),
                                origin.required("input").asString(),
                                origin.required("input_column").asString(),
                                origin.required("found_by").asString()))
                        .toList(),
                json.path("hidden").valueStream().map(PlanJson::column).toList(),
                json.has("upstream"));
    }

    private static ResultColumn column(JsonNode json) {
        return new ResultColumn(
                new Column(
                        json.required("position").asInt(),
                        json.required("name").asString(),
                        constant(Type.class, json.required("type").asString())),
                constant(Role.class, json.required("role").asString()),
                json.required("array").asBoolean(),
                json.required("counted").asBoolean());
    }

    private static <E extends Enum<E>> E constant(Class<E> type, String word) {
        return Enum.valueOf(type, word.toUpperCase(Locale.ROOT));
    }
}
