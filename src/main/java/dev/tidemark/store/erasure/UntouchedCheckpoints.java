package dev.tidemark.store.erasure;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Arrival;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.SegmentSet;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.result.Layout;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the stored checkpoints that no erased row has had a part in, so that a rebuild can continue from them. */
public final class UntouchedCheckpoints {
    private UntouchedCheckpoints() {}

    public static List<Checkpoint> among(
            Transaction transaction, PipelineVersion version, List<Checkpoint> all, Map<String, TouchedRows> touched) {
        Pipeline pipeline = version.pipeline();
        // No run records which rows gave its events their clock offsets.
        if (version.definition()
                .chainOf(pipeline)
                .get(0)
                .offsetLookup()
                .filter(offsets ->
                        touched.containsKey(offsets.lookup().dimension().name()))
                .isPresent()) {
            return List.of();
        }
        // A reader's checkpoints lie where its chain's first pipeline has replayed the same rows.
        List<Arrival> firsts = version.definition().chainOf(pipeline).get(0).streams().stream()
                .flatMap(stream -> Stream.ofNullable(touched.get(stream.name())))
                .map(TouchedRows::first)
                .toList();
        List<Checkpoint> before = all.stream()
                .filter(checkpoint -> firsts.stream().allMatch(first -> first.isAfter(checkpoint.last())))
                .toList();
        String usesTouched = pipeline.lookups().stream()
                .flatMap(lookup -> Stream.ofNullable(touched.get(lookup.input().name()))
                        .map(rows -> "r." + Sql.name(lookup.version().name()) + " <@ " + rows.seqs()))
                .collect(joining(" or "));
        if (before.isEmpty() || usesTouched.isEmpty()) {
            return before;
        }
        String segments = before.stream()
                .flatMap(checkpoint ->
                        new Segments(transaction).idsIn(SegmentSet.endingAt(checkpoint.segmentId())).stream())
                .distinct()
                .map(String::valueOf)
                .collect(joining(", "));
        long firstUse = TextQuery.fetch(
                        transaction,
                        "select coalesce(min(r._arrival_index), " + Long.MAX_VALUE + ") as first from "
                                + Layout.of(version).events().stored() + " as r where r._segment in (" + segments
                                + ") and (" + usesTouched + ")")
                .named()
                .get(0)
                .number("first");
        return before.stream()
                .filter(checkpoint -> checkpoint.index() <= firstUse)
                .toList();
    }
}
