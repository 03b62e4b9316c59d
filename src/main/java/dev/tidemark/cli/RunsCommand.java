package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.RunListing;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "List runs, newest first. The view tidemark.runs has more.",
        footer = "  tidemark runs signups_by_city --limit 5")
final class RunsCommand extends Action {
    @Parameters(paramLabel = "PIPELINE", description = "The pipelines (default: all).")
    private List<String> pipelines = new ArrayList<>();

    @Option(names = "--limit", paramLabel = "N", description = "The most runs to list (default: 50; 0 for all).")
    private int limit = 50;

    @Override
    public Integer call() {
        if (limit < 0) {
            throw TidemarkException.input("--limit must be 0, for all, or more.");
        }
        try (Database database = open()) {
            database.run(transaction -> RunListing.list(
                    transaction,
                    pipelines,
                    limit == 0 ? Integer.MAX_VALUE : limit,
                    main().json(),
                    (main().json() ? RowFormat.JSON : RowFormat.TABLE).printer(out())));
            return Exit.SUCCESS;
        }
    }
}
