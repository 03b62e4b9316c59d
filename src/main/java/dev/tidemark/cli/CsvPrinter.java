package dev.tidemark.cli;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.tidemark.store.UserQuery;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints rows as CSV, in which NULL is an empty cell and empty text is {@code ""}. */
final class CsvPrinter implements UserQuery.Receiver {
    private final CsvWriter csv;

    CsvPrinter(PrintWriter out) {
        csv = CsvWriter.builder()
                .lineDelimiter(LineDelimiter.LF)
                .quoteStrategy(QuoteStrategies.EMPTY)
                .bufferSize(0)
                .build(out);
    }

    @Override
    public void begin(List<UserQuery.Heading> headings) {
        csv.writeRecord(headings.stream().map(UserQuery.Heading::name).toList());
    }

    @Override
    public void row(List<@Nullable String> values) {
        csv.writeRecord(values);
    }

    @Override
    public void end() {}
}
