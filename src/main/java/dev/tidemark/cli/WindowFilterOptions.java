package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.model.WindowFilter;
import java.util.LinkedHashMap;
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
    private Map<String, String> groups = new LinkedHashMap<>();

    WindowFilter filter() {
        if (at != null) {
            if (from != null || to != null) {
                throw TidemarkException.input("Give either --at, or --from and --to.");
            }
            long time = TimeArgument.parse("--at", at);
            return new WindowFilter(time, time + 1, groups);
        }
        WindowFilter filter = new WindowFilter(
                from == null ? Micros.BEGINNING : TimeArgument.parse("--from", from),
                to == null ? Micros.FOREVER : TimeArgument.parse("--to", to),
                groups);
        if (filter.from() >= filter.to()) {
            throw TidemarkException.input("--from must be earlier than --to.");
        }
        return filter;
    }
}
