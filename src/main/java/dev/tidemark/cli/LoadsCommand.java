package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.LoadListing;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "List loads and captures, newest first. The view tidemark.loads has more.",
        footer = "  tidemark loads signups --limit 5")
final class LoadsCommand extends Action {
    @Parameters(paramLabel = "NAME", description = "The streams and dimensions (default: all).")
    private List<String> inputs = new ArrayList<>();

    @Option(names = "--limit", paramLabel = "N", description = "The most loads to list (default: 50; 0 for all).")
    private int limit = 50;

    @Override
    public Integer call() {
        if (limit < 0) {
            throw TidemarkException.input("--limit must be 0, for all, or more.");
        }
        try (Database database = open()) {
            database.run(transaction -> LoadListing.list(
                    transaction,
                    inputs,
                    limit == 0 ? Integer.MAX_VALUE : limit,
                    main().json(),
                    (main().json() ? RowFormat.JSON : RowFormat.TABLE).printer(out())));
            return Exit.SUCCESS;
        }
    }
}
