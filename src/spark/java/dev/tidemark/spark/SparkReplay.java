package dev.tidemark.spark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.engine.Routing;
import dev.tidemark.engine.lookup.DimensionRows;
import dev.tidemark.engine.lookup.TimelineBuilder;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.run.Continuation;
import dev.tidemark.run.DiskScratch;
import dev.tidemark.run.ReplayResult;
import dev.tidemark.run.SegmentWriter;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.catalog.StateBlocks;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * The driver's side of one attempt at a run. For a pipeline that reads a stream, it sets up these stages:
 *
 * <ol>
 *   <li>The executors read the cut in parallel. Arrival order is split into ranges from a sample of the rows.
 *   <li>One task computes the watermark over all the rows, and records the replay position at the start of each range.
 *   <li>From those positions, the ranges get their arrival indexes and watermarks in parallel.
 *   <li>If de-duplication is on, rows are shuffled by the digest of their key, and duplicates are stopped.
 *   <li>Each lookup is applied, to a broadcast dimension or after a shuffle by key. Then the rules are evaluated.
 *   <li>If rows change, they are shuffled by id, and each replaces its id's standing row.
 *   <li>Rows are shuffled by the operator's key. Each partition also gets every rise of the watermark, runs the
 *       operator, and writes its own segments.
 * </ol>
 *
 * <p>The driver then links those segments into the run's chain.
 */
final class SparkReplay {
    private final JavaSparkContext context;
    private final Database database;
    private final Run run;
    private final RunSpec spec;
    private final Pipeline pipeline;
    private final ReplayJob job;
    private final Totals totals = new Totals();

    SparkReplay(JavaSparkContext context, Database database, Run run, RunSpec spec, int partitions) {
        this.context = context;
        this.database = database;
        this.run = run;
        this.spec = spec;
        pipeline = spec.pipeline();
        job = new ReplayJob(database.url(), run, spec, partitions);
    }

    ReplayResult replay() {
        context.setJobDescription("Run " + run.id() + " of " + pipeline.name() + " [" + run.traceId() + "]");
        Dimensions dimensions = new Dimensions(context, database, job);
        if (pipeline.from() instanceof Dimension from) {
            int tailId = chainTails(null, layTimeline(job, dimensions.byKey(from), dimensions.copies()));
            return new ReplayResult(
                    tailId, new Run.Start(0, 0, null), Micros.BEGINNING, figures(dimensions, List.of()));
        }
        Continuation.Choice choice;
        try (DiskScratch scratch = new DiskScratch(1)) {
            choice = database.call(transaction -> new Continuation(transaction, spec, scratch).choose(run));
        }
        StartingPoint start = StartingPoint.of(database, pipeline, choice.checkpoint());
        CutRows streams = new CutRows(context, database, job, pipeline.streams(), start.after());
        JavaRDD<ShuffleBlock> passed =
                WatermarkPass.over(streams, job, start, dimensions.copies()).persist(StorageLevel.DISK_ONLY());
        WatermarkPass.End end = WatermarkPass.End.of(passed, pipeline, start);

        JavaRDD<RangeBatch> enriched =
                enrich(WatermarkPass.stamped(streams, passed, job, dimensions.copies()), start, dimensions);
        JavaRDD<RangeBatch> byKey = RangeBatch.exchange(
                enriched, job, Steps.toOperator(job), WatermarkPass.advances(passed, job.partitions));
        boolean savesState = spec.savesState() && streams.total().rows() > 0;
        List<TaskOutput> written = operate(job, start, byKey, end.position().count(), savesState);

        Integer parentId = start.segmentId();
        if (parentId != null) {
            totals.add(database.call(transaction -> new Segments(transaction).totalsThrough(parentId)));
        }
        int tailId = chainTails(savesState ? Integer.valueOf(seal(parentId, written, end)) : parentId, written);
        return new ReplayResult(
                tailId,
                choice.start(),
                end.position().watermark(),
                figures(dimensions, end.position().sources()));
    }

    /** The dimensions are added last. Every run reads them whole, so a checkpoint's totals must not have them. */
    private RunFigures figures(Dimensions dimensions, List<SourceStatus> sources) {
        totals.add(dimensions.totals());
        return new RunFigures(totals, sources, List.of());
    }

    private JavaRDD<RangeBatch> enrich(JavaRDD<RangeBatch> stamped, StartingPoint start, Dimensions dimensions) {
        JavaRDD<RangeBatch> batches = pipeline.dedup().isOn() ? Steps.deduplicate(stamped, job, start) : stamped;
        batches = pipeline.followsChanges() ? Steps.cancelDeleted(batches, job) : batches;
        for (int number = 0; number < pipeline.lookups().size(); number++) {
            batches = Steps.lookUp(batches, job, number, dimensions);
        }
        batches = pipeline.rules().all().isEmpty() ? batches : Steps.evaluateRules(batches, job);
        batches = Routing.admission(pipeline).isEmpty() ? batches : Steps.admit(batches, job);
        return pipeline.followsChanges() ? Steps.replace(batches, job, start) : batches;
    }

    private static List<TaskOutput> operate(
            ReplayJob job, StartingPoint start, JavaRDD<RangeBatch> batches, long count, boolean savesState) {
        return batches.mapPartitionsWithIndex(
                        (number, own) -> List.of(OperatorTask.run(job, start, number, own, count, savesState))
                                .iterator(),
                        false)
                .collect();
    }

    /**
     * Builds a timeline, partitioned by the keys of the {@code from} dimension. A key may look up any key of another
     * dimension, so each task needs all of it: the broadcast copy if it is small, or else its own scan of the database.
     */
    private static List<TaskOutput> layTimeline(
            ReplayJob job, JavaRDD<List<ShuffleBlock>> from, Dimensions.Copies copies) {
        return from.mapPartitions(own -> {
                    Database database = job.connect();
                    DimensionRows others = copies.orScan(job);
                    try (SegmentWriter writer = job.writer(database)) {
                        int tailId = writer.open(null);
                        TimelineBuilder.build(
                                job.pipeline(),
                                Dimensions.partitioned(own),
                                others,
                                job.scratch(),
                                writer.results().get(0));
                        return List.of(new TaskOutput(null, new Totals(), tailId, writer.flush(), new long[0]))
                                .iterator();
                    }
                })
                .collect();
    }

    /**
     * Makes a checkpoint in the same form as the local engine's. It chains the partitions' segments, appends one more,
     * and moves all their saved state into that one. Returns the id of that last segment.
     */
    private int seal(@Nullable Integer parentId, List<TaskOutput> written, WatermarkPass.End end) {
        ReplayPosition position = end.position();
        for (TaskOutput partition : written) {
            position.raiseHorizons(partition.horizons());
            totals.add(partition.body());
        }
        List<Integer> bodies = written.stream()
                .map(partition -> requireNonNull(partition.bodyId()))
                .toList();
        try (SegmentWriter writer = job.writer(database)) {
            int lastId = writer.open(null);
            writer.writeState(records -> records.accept(position.save()));
            writer.flush();
            database.run(transaction -> {
                Segments segments = new Segments(transaction);
                segments.chain(
                        run.id(),
                        parentId,
                        Stream.concat(bodies.stream(), Stream.of(lastId)).toList(),
                        position.count());
                bodies.forEach(body -> new StateBlocks(transaction).move(body, lastId));
                segments.seal(
                        run.id(),
                        new Checkpoint(lastId, position.count(), end.last(), position.horizons(), spec.cut(), null),
                        totals);
            });
            return lastId;
        }
    }

    private int chainTails(@Nullable Integer parentId, List<TaskOutput> written) {
        written.forEach(partition -> totals.add(partition.tail()));
        return database.call(transaction -> new Segments(transaction)
                .chain(
                        run.id(),
                        parentId,
                        written.stream().map(TaskOutput::tailId).toList(),
                        null));
    }
}
