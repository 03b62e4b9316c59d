package dev.tidemark.cli;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.tidemark.model.Heading;
import dev.tidemark.model.RowReceiver;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Prints rows as CSV, in which NULL is an empty cell and empty text is {@code ""}. */
final class CsvPrinter implements RowReceiver {
    private static final Pattern LIKE_A_FORMULA = Pattern.compile("[\\t\\r\\n]|\\s*[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20]");

    private final CsvWriter csv;
    private final boolean guardsText;
    private List<Heading> columns = List.of();

    CsvPrinter(PrintWriter out) {
        this(out, /* guardsText= */ false);
    }

    private CsvPrinter(PrintWriter out, boolean guardsText) {
        this.guardsText = guardsText;
        csv = CsvWriter.builder()
                .lineDelimiter(LineDelimiter.LF)
                // Quotes keep a text in one cell also where the spreadsheet splits lines at semicolons.
                .quoteStrategy(guardsText ? QuoteStrategies.NON_EMPTY : QuoteStrategies.EMPTY)
                .bufferSize(0)
                .build(out);
    }

    /** With a byte-order mark, and an apostrophe before each text that a spreadsheet would take for a formula. */
    static CsvPrinter forSpreadsheets(PrintWriter out) {
        out.print('\uFEFF');
        return new CsvPrinter(out, /* guardsText= */ true);
    }

    @Override
    public void begin(List<Heading> headings) {
        columns = headings;
        csv.writeRecord(headings.stream().map(Heading::name).toList());
    }

    @Override
    public void row(List<@Nullable String> values) {
        List<@Nullable String> cells = guardsText ? new ArrayList<>(values) : values;
        for (int i = 0; guardsText && i < cells.size(); i++) {
            String cell = cells.get(i);
            if (cell != null
                    && columns.get(i).kind() != Heading.Kind.NUMBER
                    && LIKE_A_FORMULA.matcher(cell).lookingAt()) {
                cells.set(i, "'" + cell);
            }
        }
        csv.writeRecord(cells);
    }

    @Override
    public void end() {}
}
