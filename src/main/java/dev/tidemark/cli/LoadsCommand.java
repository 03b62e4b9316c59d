package dev.tidemark.cli;

import dev.tidemark.model.RowReceiver;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.LoadListing;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "List loads and captures, newest first. The view tidemark.loads has more.",
        footer = "  tidemark loads signups --limit 5")
final class LoadsCommand extends BaseCommand {
    @Parameters(paramLabel = "NAME", description = "The streams and dimensions (default: all).")
    private List<String> inputs = new ArrayList<>();

    @Option(names = "--inserts", description = "List the INSERT and COPY statements of producers instead.")
    private boolean inserts;

    @Mixin
    private ListingOption limit = new ListingOption();

    @Override
    public Integer call() {
        int most = limit.most();
        try (Database database = open()) {
            RowReceiver printer = (main().json() ? RowFormat.JSON : RowFormat.TABLE).printer(out());
            database.run(transaction -> {
                if (inserts) {
                    LoadListing.listInserts(transaction, inputs, most, main().json(), printer);
                } else {
                    LoadListing.list(transaction, inputs, most, main().json(), printer);
                }
            });
            return Exit.SUCCESS;
        }
    }
}
