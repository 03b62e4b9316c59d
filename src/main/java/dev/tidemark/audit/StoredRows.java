package dev.tidemark.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Input;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.lookup.DimensionRows;
import dev.tidemark.model.Cut;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Arrival;
import dev.tidemark.run.BatchReader;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.input.Cuts;
import dev.tidemark.store.input.InputScan;
import dev.tidemark.store.input.ReadPlan;
import dev.tidemark.store.input.Redaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The rows that a pipeline's inputs hold now, less the voided ones. Every reading gives the same rows. */
final class StoredRows implements DimensionRows {
    private final Database database;
    private final Map<String, ReadPlan> plans = new HashMap<>();

    StoredRows(Database database, Pipeline pipeline) {
        this.database = database;
        // The plans outlive the cut, which is rolled back.
        try (Transaction transaction = database.begin()) {
            Cut cut = Cuts.take(transaction);
            pipeline.inputs()
                    .forEach(input -> plans.put(input.name(), new ReadPlan(transaction, input, cut, Arrival.START)));
        }
    }

    long count(Pipeline pipeline) {
        return pipeline.streams().stream()
                .map(this::plan)
                .mapToLong(ReadPlan::rows)
                .sum();
    }

    /** Gives the rows of a pipeline's streams in arrival order, in batches. */
    void read(Pipeline pipeline, RunResources resources, Progress progress, Consumer<List<Event>> visitor) {
        List<ReadPlan> streams = pipeline.streams().stream().map(this::plan).toList();
        try (BatchReader reader =
                new BatchReader(database, pipeline, streams, Redaction.NONE, 0, resources.batchRows())) {
            for (List<Event> next = reader.next(); next != null; next = reader.next()) {
                visitor.accept(next);
                progress.advance(next.size());
            }
        }
    }

    @Override
    public void scan(Dimension dimension, Consumer<byte[]> visitor) {
        try (InputScan scan = new InputScan(database, plan(dimension))) {
            scan.forEach(visitor);
        }
    }

    private ReadPlan plan(Input input) {
        return requireNonNull(plans.get(input.name()));
    }
}
