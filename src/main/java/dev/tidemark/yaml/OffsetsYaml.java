package dev.tidemark.yaml;

import dev.tidemark.definition.Micros;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.ScalarStyle;

/** Writes {@code clock_offsets} as a definition has it. */
public final class OffsetsYaml {
    private static final Dump QUOTING = new Dump(DumpSettings.builder()
            .setDefaultScalarStyle(ScalarStyle.DOUBLE_QUOTED)
            .setSplitLines(false)
            .build());

    /** YAML needs a question mark before a key of more than 1,024 characters. */
    private static final int LONGEST_SIMPLE_KEY = 1000;

    private OffsetsYaml() {}

    public static List<String> lines(Map<String, Long> offsets) {
        List<String> lines = new ArrayList<>(List.of(offsets.isEmpty() ? "clock_offsets: {}" : "clock_offsets:"));
        offsets.forEach((source, offset) -> {
            String key = source.matches("(?i)(?!(null|true|false)$)[a-z][-\\w]*")
                    ? source
                    : QUOTING.dumpToString(source).strip();
            String value = ": " + Micros.formatDuration(offset);
            lines.addAll(
                    key.length() > LONGEST_SIMPLE_KEY
                            ? List.of("  ? " + key, "  " + value)
                            : List.of("  " + key + value));
        });
        return lines;
    }
}
