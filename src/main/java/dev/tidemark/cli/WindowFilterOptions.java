package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.model.WindowFilter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose some of a diff's windows. */
final class WindowFilterOptions {
    @Option(
            names = "--at",
            paramLabel = "TIME",
            description = "Only the windows that contain this time (ISO 8601; UTC without an offset).")
    private @Nullable String at;

    @Option(names = "--from", paramLabel = "TIME", description = "Only the windows that end after this time.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", description = "Only the windows that start before this time.")
    private @Nullable String to;

    @Option(
            names = "--group",
            paramLabel = "COLUMN=VALUE",
            description = "Only this group. Repeat it for several columns. No value means NULL.")
    private List<String> groups = new ArrayList<>();

    WindowFilter filter() {
        if (at != null) {
            if (from != null || to != null) {
                throw TidemarkException.input("Give either --at, or --from and --to.");
            }
            long time = TimeArgument.parse("--at", at);
            return new WindowFilter(WindowFilter.Match.OVERLAPS, time, time + 1, groups());
        }
        WindowFilter filter = new WindowFilter(
                WindowFilter.Match.OVERLAPS,
                from == null ? Micros.BEGINNING : TimeArgument.parse("--from", from),
                to == null ? Micros.FOREVER : TimeArgument.parse("--to", to),
                groups());
        if (filter.from() >= filter.to()) {
            throw TidemarkException.input("--from must be earlier than --to.");
        }
        return filter;
    }

    private Map<String, @Nullable String> groups() {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        for (String group : groups) {
            String[] parts = group.split("=", 2);
            if (parts.length < 2 || values.containsKey(parts[0])) {
                throw TidemarkException.input("--group takes COLUMN=VALUE, once for each column.");
            }
            values.put(parts[0], parts[1].isEmpty() ? null : parts[1]);
        }
        return values;
    }
}
