package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.ListLoads;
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
        try (Application app = open()) {
            if (inserts) {
                new ListLoads(app).inserts(inputs, most, detail(), printer(RowFormat.TABLE));
            } else {
                new ListLoads(app).loads(inputs, most, detail(), printer(RowFormat.TABLE));
            }
            return Exit.SUCCESS;
        }
    }
}
