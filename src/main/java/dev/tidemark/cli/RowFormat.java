package dev.tidemark.cli;

import dev.tidemark.model.RowReceiver;
import java.io.PrintWriter;

/** The ways to print rows. */
enum RowFormat {
    TABLE,
    CSV,
    JSON;

    RowReceiver printer(PrintWriter out) {
        return switch (this) {
            case TABLE -> new TablePrinter(out);
            case CSV -> new CsvPrinter(out);
            case JSON -> new JsonPrinter(out);
        };
    }
}
