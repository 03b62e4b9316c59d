package dev.tidemark.ingest;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Refuses a source that has any bad row, and lists the first few. */
public final class BadRowReport implements Copier.BadRows {
    private static final int MAX_ROWS = 10;
    private static final int MAX_FAULTS_OF_A_ROW = 5;

    private final String source;
    private final Function<Row, String> place;
    private final String remedy;
    private final List<String> lines = new ArrayList<>();
    private int rows;

    /**
     * Starts an empty report.
     *
     * @param place describes where the user can find a row, such as {@code orders.csv:17}
     * @param remedy the advice that ends the message
     */
    public BadRowReport(String source, Function<Row, String> place, String remedy) {
        this.place = place;
        this.source = source;
        this.remedy = remedy;
    }

    @Override
    public void add(Row row, List<String> faults) {
        if (++rows > MAX_ROWS) {
            end();
        }
        faults.stream().limit(MAX_FAULTS_OF_A_ROW).forEach(fault -> lines.add("  " + place.apply(row) + ": " + fault));
    }

    @Override
    public void end() {
        if (rows > 0) {
            throw TidemarkException.input(source + " has "
                    + (rows > MAX_ROWS ? "bad rows. The first " + MAX_ROWS + " are" : Words.count(rows, "bad row"))
                    + ":\n" + String.join("\n", lines) + "\n" + remedy);
        }
    }
}
