package dev.tidemark.spark;

import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Lookup;
import dev.tidemark.engine.Partition;
import dev.tidemark.engine.Routing;
import dev.tidemark.engine.RuleEvaluator;
import dev.tidemark.engine.change.StandingRows;
import dev.tidemark.engine.dedup.Deduplicator;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.lookup.DimensionRows;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import dev.tidemark.run.CutDimensions;
import dev.tidemark.store.expression.PostgresRules;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * The Spark stages between the watermark and the operator: de-duplication, lookups, rules and replacement. A stage that
 * needs all the rows of a key in one partition shuffles them first.
 */
final class Steps {
    private static final int SLICE_ROWS = 1024;

    private Steps() {}

    static JavaRDD<RangeBatch> deduplicate(JavaRDD<RangeBatch> batches, ReplayJob job, StartingPoint start) {
        RangeBatch.Route byDigest = batch -> {
            long[] digests = digests(job, batch.events());
            return IntStream.range(0, batch.events().size())
                    .mapToObj(i -> new int[] {
                        digests[2 * i + 1] == 0 ? RangeBatch.ANYWHERE : Math.floorMod(digests[2 * i], job.partitions)
                    })
                    .toArray(int[][]::new);
        };
        return RangeBatch.exchange(batches, job, byDigest, null)
                .mapPartitionsWithIndex(
                        (partition, own) -> {
                            TaskKeyLog log = new TaskKeyLog();
                            Deduplicator deduplicator =
                                    new Deduplicator(job.pipeline().dedup(), 0, job.scratch(), log);
                            long watermark = start.position(job.pipeline()).watermark();
                            TaskKeyLog.read(
                                    job,
                                    start,
                                    block -> deduplicator.restore(
                                            block,
                                            watermark,
                                            digest -> Math.floorMod(digest, job.partitions) == partition));
                            return each(own, batch -> {
                                deduplicator.judge(batch.events(), digests(job, batch.events()));
                                deduplicator.flush();
                                log.moveTo(batch);
                            });
                        },
                        false);
    }

    static JavaRDD<RangeBatch> cancelDeleted(JavaRDD<RangeBatch> batches, ReplayJob job) {
        return batches.mapPartitions(own -> each(
                own, batch -> batch.events().forEach(event -> StandingRows.cancelIfDeleted(job.pipeline(), event))));
    }

    /** Shuffles the rows of a changing stream by id, and decides what each replaces. */
    static JavaRDD<RangeBatch> replace(JavaRDD<RangeBatch> batches, ReplayJob job, StartingPoint start) {
        Keying id = (event, scratch) -> StandingRows.idOf(job.pipeline(), event, scratch);
        return RangeBatch.exchange(batches, job, byKey(job, id), null)
                .mapPartitionsWithIndex(
                        (partition, own) -> {
                            TaskKeyLog log = new TaskKeyLog();
                            StandingRows standing = new StandingRows(job.pipeline(), 0, job.scratch(), log);
                            TaskKeyLog.read(
                                    job,
                                    start,
                                    block ->
                                            standing.restore(block, key -> key.partition(job.partitions) == partition));
                            RowWriter scratch = RowWriter.canonical();
                            return each(own, batch -> {
                                inSlices(
                                        batch,
                                        slice -> standing.settle(
                                                slice,
                                                slice.stream()
                                                        .map(event -> id.of(event, scratch))
                                                        .toArray(Key[]::new)));
                                standing.flush();
                                log.moveTo(batch);
                            });
                        },
                        false);
    }

    private static long[] digests(ReplayJob job, List<Event> events) {
        long[] digests = new long[2 * events.size()];
        Deduplicator.digest(job.pipeline().dedup(), events, 0, events.size(), digests);
        return digests;
    }

    /** Applies one lookup: as a broadcast join if its dimension is small, or else after shuffling both sides by key. */
    static JavaRDD<RangeBatch> lookUp(JavaRDD<RangeBatch> batches, ReplayJob job, int number, Dimensions dimensions) {
        Lookup lookup = job.pipeline().lookups().get(number);
        if (lookup.stream() != null) {
            // Only the first row of an id is a version, which a task could not tell from its own keys' rows alone.
            return batches.mapPartitions(
                    own -> lookUp(own, job, number, new CutDimensions(job.connect(), job.cut, job.pipeline())));
        }
        Dimension dimension = lookup.dimension();
        Dimensions.Copies copies = dimensions.copies();
        if (copies.holds(dimension)) {
            return batches.mapPartitions(own -> lookUp(own, job, number, copies));
        }
        RangeBatch.Route byKey = byKey(
                job, (event, scratch) -> Lookups.keyOf(job.pipeline().lookups().get(number), event, scratch));
        return RangeBatch.exchange(batches, job, byKey, null)
                .zipPartitions(
                        dimensions.byKey(dimension),
                        (own, versions) -> lookUp(own, job, number, Dimensions.partitioned(versions)));
    }

    private static Iterator<RangeBatch> lookUp(
            Iterator<RangeBatch> batches, ReplayJob job, int number, DimensionRows rows) {
        if (!batches.hasNext()) {
            return batches;
        }
        Lookups lookups = new Lookups(job.pipeline(), rows, job.scratch(), each -> each == number);
        return each(
                batches,
                batch -> inSlices(batch, slice -> {
                    long[] horizons = lookups.apply(slice);
                    RowWriter note = RowWriter.exact(32);
                    note.putInt(number);
                    note.putLong(horizons[number]);

                    batch.note(ShuffleBlock.Kind.LOOKUPS, note);
                }));
    }

    static JavaRDD<RangeBatch> evaluateRules(JavaRDD<RangeBatch> batches, ReplayJob job) {
        return batches.mapPartitions(own -> {
            RuleEvaluator rules = new PostgresRules(job.connect(), job.pipeline());
            return each(own, batch -> inSlices(batch, rules::apply));
        });
    }

    static JavaRDD<RangeBatch> admit(JavaRDD<RangeBatch> batches, ReplayJob job) {
        return batches.mapPartitions(own -> {
            Consumer<Event> admission = Routing.admission(job.pipeline()).orElseThrow();
            return each(own, batch -> RuleEvaluator.subjects(batch.events()).forEach(admission));
        });
    }

    /** Routes rows by the operator's key. Stopped rows, and all rows if there is no operator, can go anywhere. */
    static RangeBatch.Route toOperator(ReplayJob job) {
        if (job.pipeline().fansOut()) {
            return toEachKey(job);
        }
        return byKey(
                job,
                (event, scratch) ->
                        job.pipeline().operation().partitionKey(event.side()).isEmpty()
                                ? null
                                : Partition.keyOf(job.pipeline(), event, scratch));
    }

    /** A row that fans out goes to the partition of each of its keys, and to the spare one, which reports it. */
    private static RangeBatch.Route toEachKey(ReplayJob job) {
        return batch -> {
            Function<Event, List<Key>> keys = Routing.keys(job.pipeline());
            return batch.events().stream()
                    .map(event -> IntStream.concat(
                                    IntStream.of(batch.spare(job.partitions)),
                                    keys.apply(event).stream().mapToInt(key -> key.partition(job.partitions)))
                            .distinct()
                            .toArray())
                    .toArray(int[][]::new);
        };
    }

    private interface Keying extends Serializable {
        @Nullable
        Key of(Event event, RowWriter scratch);
    }

    private static RangeBatch.Route byKey(ReplayJob job, Keying keying) {
        return batch -> {
            RowWriter scratch = RowWriter.canonical();
            return batch.events().stream()
                    .map(event -> {
                        Key key = keying.of(event, scratch);
                        return new int[] {key == null ? RangeBatch.ANYWHERE : key.partition(job.partitions)};
                    })
                    .toArray(int[][]::new);
        };
    }

    private static Iterator<RangeBatch> each(Iterator<RangeBatch> batches, Consumer<RangeBatch> step) {
        return Iterators.map(batches, batch -> {
            step.accept(batch);
            return batch;
        });
    }

    private static void inSlices(RangeBatch batch, Consumer<List<Event>> step) {
        List<Event> events = batch.events();
        for (int from = 0; from < events.size(); from += SLICE_ROWS) {
            step.accept(events.subList(from, Math.min(from + SLICE_ROWS, events.size())));
        }
    }
}
