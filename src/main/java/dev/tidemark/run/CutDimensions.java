package dev.tidemark.run;

import dev.tidemark.definition.Dimension;
import dev.tidemark.engine.lookup.DimensionRows;
import dev.tidemark.model.Cut;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Arrival;
import dev.tidemark.store.Database;
import dev.tidemark.store.input.InputScan;
import dev.tidemark.store.input.ReadPlan;
import dev.tidemark.store.input.Redaction;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads a cut's dimension rows from the database. The first scan of each dimension also counts and hashes its rows for
 * the run's totals.
 */
public final class CutDimensions implements DimensionRows {
    private final Database database;
    private final Cut cut;
    private final Redaction redaction;
    private final List<String> replayed;
    private final Totals totals = new Totals();

    public CutDimensions(Database database, Cut cut, Pipeline pipeline) {
        this(database, cut, pipeline, Redaction.NONE);
    }

    CutDimensions(Database database, Cut cut, Pipeline pipeline, Redaction redaction) {
        this.redaction = redaction;
        replayed = pipeline.plan().streams();
        this.database = database;
        this.cut = cut;
    }

    @Override
    public void scan(Dimension dimension, Consumer<byte[]> visitor) {
        // A stream that is both replayed and looked up is counted as it is replayed.
        Total total = totals.of(dimension).rows() == 0 && !replayed.contains(dimension.name())
                ? totals.of(dimension)
                : new Total();
        ReadPlan plan = database.call(transaction -> new ReadPlan(transaction, dimension, cut, Arrival.START));
        try (InputScan scan = new InputScan(database, plan, redaction)) {
            scan.forEach(row -> {
                total.addRow(row, row.length);
                visitor.accept(row);
            });
        }
    }

    Totals totals() {
        return totals;
    }
}
