package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.input.Cuts;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a typical row for which a lookup found nothing in a run, and why. */
public final class MissQuery {
    /** Why a row found no version. */
    public enum Cause {
        /** Its key or its time is NULL. */
        NULL_VALUE,
        NO_ROWS,
        UNKNOWN_KEY,
        /** A key differs from it only in case, outer spaces or leading zeros. */
        SPELLING,
        TOO_EARLY,
        ENDED,
        DELETED,
        /** A version is valid then, but the lookup's own settings rule it out. */
        HIDDEN
    }

    /**
     * A row that missed.
     *
     * @param otherKey a key that the dimension has: one that is spelt alike, or else any
     * @param bound the start or end of the version that came nearest
     */
    public record Example(
            Cause cause,
            String key,
            @Nullable String time,
            @Nullable String otherKey,
            @Nullable String bound) {}

    private final RunView view;
    private final Lookup lookup;
    private final Dimension dimension;

    public MissQuery(RunView view, Lookup lookup) {
        this.view = view;
        this.lookup = lookup;
        dimension = lookup.dimension();
    }

    /** Empty if the lookup reads {@code _arrived_at}, which results do not keep. */
    public Optional<Example> example(Transaction transaction) {
        List<Column> read = Stream.concat(
                        lookup.match().stream(),
                        lookup.at() instanceof Lookup.At.TimeIn at ? Stream.of(at.column()) : Stream.empty())
                .toList();
        if (read.stream().anyMatch(column -> column.name().equals(Column.ARRIVED_AT))) {
            return Optional.empty();
        }
        List<Lookup> lookups = view.pipeline().lookups();
        List<ResultColumn> columns = Stream.concat(
                        view
                                .enriched(Stream.concat(
                                        read.stream(), lookups.stream().map(Lookup::version)))
                                .stream(),
                        Stream.of(Role.EVENT_TIME, Role.OUTCOME, Role.STREAM)
                                .map(view.layout().events()::system))
                .toList();
        String query = SqlTemplate.of(MissQuery.class, "miss.sql")
                .with(
                        "events",
                        view.layout()
                                .events()
                                .select(Relation.TRACE, columns, view.run().id()))
                .with("is_miss", isMiss(lookups.subList(0, lookups.indexOf(lookup))))
                .with("time", time())
                .with("dimension", Cuts.rows(transaction, dimension, view.run().cut()))
                .with(
                        "start",
                        dimension.validFrom() == null
                                ? "timestamptz '-infinity'"
                                : Sql.instant(dimension, dimension.validFrom()))
                .with(
                        "end",
                        Sql.endOf(
                                dimension.validTo() == null
                                        ? "null::timestamptz"
                                        : Sql.instant(dimension, dimension.validTo()),
                                dimension.inclusiveEnd(),
                                dimension.zone()))
                .with(
                        "deleted",
                        dimension.deleted() == null
                                ? "false"
                                : Sql.name(dimension.deleted().name()))
                .with("row_keys", each(i -> Sql.name(lookup.match().get(i).name()) + " as k" + i + ",", " ", ""))
                .with("version_keys", each(i -> Sql.name(dimension.key().get(i).name()) + " as k" + i + ",", " ", ""))
                .with("same_key", each(i -> "m.k" + i + " = v.k" + i, " and ", "true"))
                .with("similar_key", each(i -> loosely("m.k" + i) + " = " + loosely("v.k" + i), " and ", "false"))
                .with("key_is_null", each(i -> "m.k" + i + " is null", " or ", "false"))
                .with("row_key", each(i -> "coalesce(m.k" + i + "::text, 'NULL')", " || ', ' || ", "''"))
                .with("version_key", each(i -> "v.k" + i + "::text", " || ', ' || ", "''"))
                .render();
        transaction.execute("set local jit = off; set local enable_nestloop = off");
        return TextQuery.fetch(transaction, query).named().stream()
                .findFirst()
                .map(row -> new Example(
                        Cause.valueOf(row.text("cause").toUpperCase(Locale.ROOT)),
                        row.text("key"),
                        row.get("time"),
                        row.get("other_key"),
                        row.get("bound")));
    }

    private String isMiss(List<Lookup> earlier) {
        return earlier.stream()
                        .filter(Lookup::required)
                        .map(passed -> Sql.name(passed.version().name()) + " is not null and ")
                        .collect(joining())
                + Sql.name(lookup.version().name())
                + " is null and _outcome not in ('duplicate', 'future', 'cancelled') and _stream = "
                + Sql.literal(view.pipeline().from().name());
    }

    private String time() {
        String time = lookup.at() instanceof Lookup.At.TimeIn at
                ? Sql.instant(view.pipeline().from(), at.column())
                : lookup.at() instanceof Lookup.At.Latest ? Sql.time(Micros.LATEST) : "_event_time";
        return lookup.strict() ? time + " - interval '1 microsecond'" : time;
    }

    private static String loosely(String key) {
        return "ltrim(lower(btrim(" + key + "::text)), '0')";
    }

    private String each(IntFunction<String> ofKeyColumn, String separator, String withoutKey) {
        return lookup.match().isEmpty()
                ? withoutKey
                : IntStream.range(0, lookup.match().size())
                        .mapToObj(ofKeyColumn)
                        .collect(joining(separator));
    }
}
