package dev.tidemark.cli;

import dev.tidemark.store.UserQuery;
import java.io.PrintWriter;

/** The ways to print rows. */
enum RowFormat {
    TABLE,
    CSV,
    JSON;

    UserQuery.Receiver printer(PrintWriter out) {
        return switch (this) {
            case TABLE -> new TablePrinter(out);
            case CSV -> new CsvPrinter(out);
            case JSON -> new JsonPrinter(out);
        };
    }
}
