package dev.tidemark.yaml;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Writes nodes as YAML again, with their aliases expanded and without their comments. */
final class YamlText {
    private YamlText() {}

    static String of(Map<String, ?> document) {
        return new Dump(DumpSettings.builder()
                        .setDefaultFlowStyle(FlowStyle.BLOCK)
                        .setSplitLines(false)
                        .setSchema(new CoreSchema())
                        .build())
                .dumpToString(document);
    }

    /** A map's entries as maps, lists and texts, which the caller may edit. */
    static Map<String, @Nullable Object> map(Node node) {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        node.entries().forEach(entry -> map.put(entry.name(), value(entry.value())));
        return map;
    }

    private static @Nullable Object value(Node node) {
        if (node.isList()) {
            List<@Nullable Object> items = new ArrayList<>();
            node.items().forEach(item -> items.add(value(item)));
            return items;
        }
        return node.isMap() ? map(node) : node.isText() ? node.text() : null;
    }
}
