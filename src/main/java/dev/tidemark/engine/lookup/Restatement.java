package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Selected;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Plan;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The earliest times at which a change to a dimension can alter what a lookup finds. A time is {@link Micros#FOREVER} if
 * there is none.
 *
 * @param known the earliest time for which the lookup had found a version, and now finds another or none
 * @param any the earliest time at which anything differs, including where the lookup had found nothing
 */
public record Restatement(long known, long any) {
    private static final Restatement NONE = new Restatement(Micros.FOREVER, Micros.FOREVER);

    /**
     * Compares each key's corrected history with and without the new rows. A row that only repeats a version changes
     * nothing, unless its later arrival lets it win over another version that overlaps it.
     *
     * @param rows all the versions of the keys that have new rows
     * @param isNew tells the new rows by their {@code _seq}
     */
    public static Restatement of(Plan plan, Lookup lookup, DimensionRows rows, LongPredicate isNew, Scratch scratch) {
        Dimension dimension = lookup.dimension();
        List<Column> compared = Stream.concat(
                        dimension.columns().stream().filter(column -> !column.equals(dimension.arrival())),
                        lookup.select().stream().map(Selected::theirs))
                .distinct()
                .toList();
        VersionIndex versions = new VersionIndex(plan, dimension, compared, rows, scratch);
        Restatement[] earliest = {NONE};
        versions.forEachKey(key -> {
            List<Version> all = versions.of(key);
            List<Version> old = versions.of(key, isNew.negate());
            CorrectedHistory after = new CorrectedHistory(all, versions.precedence());
            new CorrectedHistory(old, versions.precedence())
                    .split(
                            Span.ALL_TIME,
                            (span, was) -> after.split(
                                    span, (part, now) -> earliest[0] = earliest[0].with(part.start(), was, now)));
        });
        versions.release();
        return earliest[0];
    }

    private Restatement with(long time, @Nullable Version was, @Nullable Version now) {
        if (was == null) {
            return now == null ? this : new Restatement(known, Math.min(any, time));
        }
        return now != null && now.repeats(was) ? this : new Restatement(Math.min(known, time), Math.min(any, time));
    }
}
