package dev.tidemark.store.audit;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.LoadDifference;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.plan.DiffIdentity;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.ResultViews;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Calls a pipeline's diff functions, for the columns that either of two runs has. */
public final class DiffReader {
    /** The loads that only one of two cuts holds. The last column says whether the other cut leaves it out as voided. */
    private static final String BATCHES = """
            select input, load_id, file, sum(row_count)::bigint, in_new, coalesce(void_cut <= other_cut, false)
            from (select e.input, e.load_id, l.file, e.row_count, v.cut_id as void_cut, held.*,
                         case when in_new then a else b end as other_cut
                  from (select ?::bigint as a, ?::bigint as b) as cuts, tidemark_store.ledger as e
                  left join tidemark_store.loads as l using (load_id)
                  left join tidemark_store.voids as v using (load_id),
                  lateral (select e.cut_id <= a and (v.cut_id <= a) is not true as in_old,
                                  e.cut_id <= b and (v.cut_id <= b) is not true as in_new) as held
                  where in_old <> in_new and e.input = any (?::text[])) as entries
            group by 1, 2, 3, 5, 6 order by 2, 1
            """;

    private final Transaction transaction;
    private final RunView before;
    private final RunView after;
    private final WindowFilter filter;
    private final DiffColumns columns;
    private final List<DiffColumns.Slot> keys;
    private final List<DiffColumns.Slot> values;

    public DiffReader(Transaction transaction, RunView before, RunView after) {
        this(transaction, before, after, WindowFilter.NONE);
    }

    public DiffReader(Transaction transaction, RunView before, RunView after, WindowFilter filter) {
        before.run().requireSamePipeline(after.run());
        this.filter = filter;
        this.transaction = transaction;
        this.before = before;
        this.after = after;
        columns = DiffColumns.of(transaction, after.run().pipeline());
        keys = used(columns.keys, DiffIdentity::keys);
        values = used(columns.values, DiffIdentity::values);
    }

    private List<DiffColumns.Slot> used(List<DiffColumns.Slot> slots, Function<DiffIdentity, List<ResultColumn>> part) {
        return slots.stream()
                .filter(slot -> Stream.of(before, after)
                        .flatMap(view -> part.apply(view.pipeline().diffIdentity()).stream())
                        .anyMatch(slot::holds))
                .toList();
    }

    /** The columns that say which window or row is meant. */
    public List<String> keys() {
        return keys.stream().map(slot -> columns.nameOf(slot.alias())).toList();
    }

    public List<DiffValue> values() {
        return values.stream().map(columns::valueOf).toList();
    }

    public QueryResult differences(BigDecimal tolerance, long limit, Consumer<QueryResult.Row> visitor) {
        return TextQuery.fetch(transaction, select("diff", columns.ofDiff, tolerance), limit, visitor);
    }

    public QueryResult events(BigDecimal tolerance, long limit) {
        return TextQuery.fetch(transaction, select("diff_events", columns.ofEvents, tolerance), limit, row -> {});
    }

    /** All the rows of {@code diff}, or else of {@code diff_events}, in the function's own order. */
    public Selection selection(boolean ofEvents) {
        String function = ofEvents ? "diff_events" : "diff";
        return new Selection(
                function,
                used(ofEvents ? columns.ofEvents : columns.ofDiff),
                " from (select *, row_number() over () as _row from " + call(function, BigDecimal.ZERO)
                        + ") as numbered",
                List.of(ResultColumn.plain("_row", Type.INTEGER)));
    }

    private String select(String function, List<DiffColumns.Output> outputs, BigDecimal tolerance) {
        return "select " + TextQuery.select(used(outputs)) + " from " + call(function, tolerance);
    }

    private List<ResultColumn> used(List<DiffColumns.Output> outputs) {
        Set<String> unused = Stream.concat(columns.keys.stream(), columns.values.stream())
                .filter(slot -> !keys.contains(slot) && !values.contains(slot))
                .flatMap(slot -> Stream.of(slot.alias(), "old_" + slot.alias(), "new_" + slot.alias()))
                .collect(Collectors.toSet());
        return outputs.stream()
                .filter(output -> !unused.contains(output.value()))
                .map(DiffColumns.Output::column)
                .toList();
    }

    /** A FROM item for what one of the two functions gives for these runs, as far as the filter lets it through. */
    String call(String function, BigDecimal tolerance) {
        String call = ResultViews.schema(after.run().pipeline()) + "." + function + "("
                + before.run().id() + ", " + after.run().id() + ", " + tolerance + ")";
        return filter.choosesAll()
                ? call
                : "(select * from " + call + " where true" + condition(key -> columns.nameOf(key.alias()))
                        + ") as chosen";
    }

    /** Whether the filter chooses no window of either run, which is usually a misspelt group. */
    public boolean choosesNothing() {
        return !filter.choosesAll()
                && Stream.of(before, after)
                        .allMatch(view -> view.pipeline().windowing().isPresent()
                                && !transaction.execute("select" + view.from(Relation.WINDOWS)
                                        + condition(DiffColumns.Slot::name) + " limit 1"));
    }

    private String condition(Function<DiffColumns.Slot, String> nameOf) {
        if (filter.limitsTime() && !keys().containsAll(List.of("window_start", "window_end"))) {
            throw TidemarkException.input(
                    "These runs of " + after.run().pipeline()
                            + " have no windows, so their differences cannot be chosen by time. Filter the function diff in SQL.");
        }
        // A group goes by its name in the diff, which has a suffix if its type has changed, and else by its own.
        List<FilterSql.Group> groups = Stream.<Function<DiffColumns.Slot, String>>of(
                        key -> columns.nameOf(key.alias()), DiffColumns.Slot::name)
                .flatMap(naming -> keys.stream()
                        .filter(key -> FilterSql.isGroup(key.name()))
                        .map(key -> new FilterSql.Group(naming.apply(key), Sql.name(nameOf.apply(key)), key.type())))
                .toList();
        return FilterSql.bounds(filter) + FilterSql.groups(filter, groups);
    }

    /** The {@link #keys} by which a filter can choose. */
    public List<String> groups() {
        return keys().stream().filter(FilterSql::isGroup).toList();
    }

    /** The name that {@code diff_events} has for a column of the key by which a reader knows this pipeline's rows. */
    String nameOf(ResultColumn key) {
        return keys.stream()
                .filter(slot -> slot.holds(key))
                .findFirst()
                .map(slot -> columns.nameOf(slot.alias()))
                .orElse("_seq");
    }

    List<DiffColumns.Slot> valueSlots() {
        return values;
    }

    /** The loads that are in only one run's cut. A run's {@code until} is not taken into account. */
    public List<LoadDifference> batches() {
        String[] inputs = Stream.of(before, after)
                .flatMap(view -> view.pipeline().sources().stream())
                .map(Input::name)
                .toArray(String[]::new);
        return transaction
                .sql()
                .resultQuery(BATCHES, before.run().cut().id(), after.run().cut().id(), inputs)
                .fetch(row -> new LoadDifference(
                        row.get(0, String.class),
                        row.get(1, Long.class),
                        row.get(2, String.class),
                        row.get(3, Long.class),
                        row.get(4, Boolean.class),
                        row.get(5, Boolean.class)));
    }
}
