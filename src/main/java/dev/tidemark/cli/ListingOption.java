package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import picocli.CommandLine.Option;

/** The option of the commands that list the newest of something. */
final class ListingOption {
    @Option(names = "--limit", paramLabel = "N", description = "The most to list (default: 50; 0 for all).")
    private int limit = 50;

    int most() {
        if (limit < 0) {
            throw TidemarkException.input("--limit must be 0, for all, or more.");
        }
        return limit == 0 ? Integer.MAX_VALUE : limit;
    }
}
