package dev.tidemark.plan;

import static dev.tidemark.plan.ResultColumn.concat;

import dev.tidemark.definition.Changes;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.OffsetLookup;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.RunPolicy;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a replay does to each row.
 *
 * @param from the input, or else a stream that stands for the upstream's rows, and is stored nowhere
 * @param upstream the pipeline that it reads, if it reads one
 * @param isRead whether another pipeline reads it, so that its runs must write a feed
 * @param clocks the streams that it reads, {@code from} first; none for a timeline
 * @param changes how the rows of {@code from} replace each other; null if they do not, or if the pipeline opts out.
 *     They take the place of {@code dedup}, which is then off.
 * @param added the columns that lookups, expressions and zones put after the row's own, in position order
 * @param storedPlan the plan that {@code apply} stored; none for a pipeline that has only been read from its YAML
 */
public record Pipeline(
        String name,
        Input from,
        @Nullable Upstream upstream,
        boolean isRead,
        List<Clock> clocks,
        Watermark watermark,
        Dedup dedup,
        @Nullable Changes changes,
        List<Lookup> lookups,
        Rules rules,
        List<Column> added,
        Operation operation,
        boolean finish,
        RunPolicy runPolicy,
        @Nullable Plan storedPlan) {

    /**
     * Where one stream's rows get their event time.
     *
     * @param offsets what to add to the time, by source
     * @param offsetLookup where to find what to add instead, if that is in a dimension
     * @param guarantee the column in which a source states its own mark
     */
    public record Clock(
            EventStream stream,
            Column time,
            Map<String, Long> offsets,
            @Nullable OffsetLookup offsetLookup,
            @Nullable Column guarantee) {
        /** The columns by which its rows get their offsets. */
        public List<Column> offsetKey() {
            return offsetLookup == null
                    ? Stream.ofNullable(stream.source()).toList()
                    : offsetLookup.lookup().match();
        }

        /** Whether a column of the stream has a part in its rows' times or in the watermark. */
        public boolean reads(Column column) {
            return column.equals(time)
                    || column.equals(guarantee)
                    || column.equals(stream.source())
                    || offsetKey().contains(column);
        }
    }

    /**
     * How marks are made.
     *
     * @param batch the rows to a batch; 1 follows the highest time
     * @param idle {@link Micros#FOREVER} if sources never fall idle
     * @param maxAhead {@link Micros#FOREVER} if no time is too far ahead
     */
    public record Watermark(long delay, long batch, long idle, long maxAhead) {}

    /**
     * What makes a row a duplicate.
     *
     * @param keys the key of each stream, empty where it has none
     * @param within {@link Micros#FOREVER} if keys are never forgotten
     */
    public record Dedup(List<List<Column>> keys, long within) {
        public static Dedup off(int streams) {
            return new Dedup(Collections.nCopies(streams, List.of()), Micros.FOREVER);
        }

        public boolean isOn() {
            return keys.stream().anyMatch(key -> !key.isEmpty());
        }
    }

    /** The stored plan, or else the one that {@code apply} would store now. */
    public Plan plan() {
        return storedPlan == null ? Plan.compile(this, Plan.CURRENT_RULES) : storedPlan;
    }

    public Pipeline withPlan(Plan plan) {
        return new Pipeline(
                name, from, upstream, isRead, clocks, watermark, dedup, changes, lookups, rules, added, operation,
                finish, runPolicy, plan);
    }

    /** The same pipeline under another watermark delay, {@code late.allowed} and {@code idle}, for {@code tune}. */
    public Pipeline forTrial(long delay, long allowed, long idle) {
        Watermark delayed = new Watermark(delay, watermark.batch(), idle, watermark.maxAhead());
        return new Pipeline(
                name,
                from,
                upstream,
                isRead,
                clocks,
                delayed,
                dedup,
                changes,
                lookups,
                rules,
                added,
                operation.forTrial(allowed, changes != null),
                finish,
                runPolicy,
                storedPlan);
    }

    /** Its windows, for the features that only windows have, such as the chart of an aggregate. */
    public Optional<Windowing> windowing() {
        return windowingOf(operation);
    }

    public static Optional<Windowing> windowingOf(Operation operation) {
        return operation instanceof Windowing windowing ? Optional.of(windowing) : Optional.empty();
    }

    public Optional<Join> join() {
        return operation instanceof Join join ? Optional.of(join) : Optional.empty();
    }

    /** Its join, if both sides of that are rows of one stream. */
    public Optional<Join> selfJoin() {
        return join().filter(Join::isSelfJoin);
    }

    public boolean followsChanges() {
        return changes != null || (upstream != null && upstream.output().changes());
    }

    /**
     * Whether each row is settled as a change before the operator. Fixed windows take all of an upstream's rows in that
     * way, because they publish once for each arrival index.
     */
    public boolean settlesRows() {
        return followsChanges()
                || (upstream != null
                        && windowing()
                                .filter(windowing -> !windowing.hasSessions())
                                .isPresent());
    }

    public Optional<Output> output() {
        return operation.output(this);
    }

    /** The row columns: those of {@code from}, followed by the looked-up and derived ones. */
    public List<ResultColumn> row() {
        return concat(
                upstream == null
                        ? ResultColumn.of(Role.INPUT, from.columns())
                        : upstream.output().columns(),
                ResultColumn.of(Role.COMPUTED, computed()));
    }

    /**
     * Whether a row may reach the operator under several keys. Its outcome is then decided before the operator, because
     * no single partition could decide it.
     */
    public boolean fansOut() {
        return settlesRows() || selfJoin().isPresent();
    }

    public DiffIdentity diffIdentity() {
        DiffIdentity own = operation.diffIdentity(plan());
        return upstream == null || own.relation() != Relation.ENRICHED
                ? own
                : own.keyedBy(upstream.output().key());
    }

    public List<EventStream> streams() {
        return clocks.stream().map(Clock::stream).toList();
    }

    /** The lookup of its clock offsets, if those are in a dimension. A join's second stream reads the same column. */
    public Optional<OffsetLookup> offsetLookup() {
        return clocks.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(clocks.get(0).offsetLookup());
    }

    /** Its {@link #lookups}, and then that of its clock offsets. */
    public List<Lookup> allLookups() {
        return Stream.concat(lookups.stream(), offsetLookup().stream().map(OffsetLookup::lookup))
                .toList();
    }

    /** The dimensions that it reads, each once. Streams that are looked up are not among them. */
    public List<Dimension> dimensions() {
        return inputs().stream()
                .filter(Dimension.class::isInstance)
                .map(Dimension.class::cast)
                .toList();
    }

    /** The stored inputs that it reads, each once: those that it replays, and then those that it looks up. */
    public List<Input> inputs() {
        Stream<Input> replayed = upstream == null ? Stream.concat(Stream.of(from), streams().stream()) : Stream.empty();
        return Stream.concat(replayed, allLookups().stream().map(Lookup::input))
                .distinct()
                .toList();
    }

    /** The stored inputs that its results depend on: those of its upstreams, and its own. */
    public List<Input> sources() {
        return upstream == null
                ? inputs()
                : Stream.concat(upstream.sources().stream(), inputs().stream())
                        .distinct()
                        .toList();
    }

    /** The expressions that decide its results: the rules, and then the metrics. */
    public List<Expression> computations() {
        return Stream.concat(rules.all().stream(), metrics().stream().map(Rules.Derived::expression))
                .toList();
    }

    public List<Rules.Derived> metrics() {
        return windowing().map(Windowing::metrics).orElse(List.of());
    }

    /** Every expression, in the order that a definition is read. */
    public List<Expression> expressions() {
        return Stream.concat(
                        computations().stream(),
                        runPolicy.checks().stream().flatMap(check -> check.subject().expressions().stream()))
                .toList();
    }

    /** The looked-up and derived columns: those of {@link #added} that the definition names. */
    public List<Column> computed() {
        return added.stream().filter(column -> !column.name().startsWith("_")).toList();
    }

    /**
     * What is stored with each event although no view shows it: the values of expressions in aggregates, a row's own
     * window, and where an upstream's row came from.
     */
    List<ResultColumn> hidden() {
        List<ResultColumn> own = ResultColumn.of(
                Role.COMPUTED,
                Stream.concat(
                                rules.aggregated().stream().map(Rules.Derived::column),
                                windowing().stream().flatMap(windowing -> windowing.bounds().stream()))
                        .toList());
        return upstream == null
                ? own
                : concat(
                        own,
                        ResultColumn.of(Role.COMPUTED, List.of(from.arrivedAt())),
                        upstream.output().key().stream()
                                .filter(column -> column.role().isSystem())
                                .toList());
    }
}
