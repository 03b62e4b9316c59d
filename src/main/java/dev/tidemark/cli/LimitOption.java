package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.QueryResult;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that may have very many rows to show. */
final class LimitOption {
    private static final long FOR_PEOPLE = 40;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "Show at most so many rows of a list; 0 shows all (default: 40, or all with --json).")
    private @Nullable Long limit;

    long rows(boolean json) {
        if (limit == null) {
            return json ? QueryResult.ALL : FOR_PEOPLE;
        }
        if (limit < 0) {
            throw TidemarkException.input("--limit cannot be negative. 0 shows all rows.");
        }
        return limit == 0 ? QueryResult.ALL : limit;
    }
}
