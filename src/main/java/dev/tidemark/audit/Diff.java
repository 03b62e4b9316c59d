package dev.tidemark.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.LoadDifference;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.Totals;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.plan.DefinitionChanges;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.ChainDiff;
import dev.tidemark.store.audit.DiffReader;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.ReplayKey;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * How two runs of a pipeline differ, and why.
 *
 * @param settings a line for each setting that differs
 * @param keys the columns of {@code rows} that say which window or row is meant
 * @param changes the count of rows for each {@code _change}
 * @param causes the count of rows that each cause has a part in
 * @param events none unless they were asked for
 * @param upstream where the events are an upstream's rows: the rows behind those, level by level
 * @param isFiltered whether only some windows were asked about
 * @param choosesNothing whether neither run has any of those
 */
public record Diff(
        RunReport before,
        RunReport after,
        List<String> settings,
        List<InputRows> inputs,
        List<LoadDifference> batches,
        List<String> keys,
        List<DiffValue> values,
        QueryResult rows,
        SortedMap<String, Long> changes,
        SortedMap<String, Long> causes,
        @Nullable QueryResult events,
        List<ChainLevel> upstream,
        boolean isFiltered,
        boolean choosesNothing) {

    /** An input of which the runs read different rows. */
    public record InputRows(String input, long oldRows, long newRows) {}

    /**
     * What to compare.
     *
     * @param tolerance numbers that are at most this far apart are equal
     * @param limit the most rows, and the most events, to keep
     */
    public record Request(BigDecimal tolerance, boolean withEvents, long limit, WindowFilter filter) {
        /** Compares all windows. */
        public Request(BigDecimal tolerance, boolean withEvents, long limit) {
            this(tolerance, withEvents, limit, WindowFilter.NONE);
        }

        public Request {
            if (tolerance.signum() < 0) {
                throw TidemarkException.input("The tolerance cannot be negative.");
            }
        }
    }

    public static Diff of(Transaction transaction, Run a, Run b, Request request) {
        RunView before = RunView.kept(transaction, a);
        RunView after = RunView.kept(transaction, b);
        DiffReader reader = new DiffReader(transaction, before, after, request.filter());
        SortedMap<String, Long> changes = new TreeMap<>();
        SortedMap<String, Long> causes = new TreeMap<>();
        QueryResult rows = reader.differences(request.tolerance(), request.limit(), row -> {
            changes.merge(row.text("_change"), 1L, Long::sum);
            causesOf(row).forEach(cause -> causes.merge(cause, 1L, Long::sum));
        });
        RunReport was = RunReports.read(transaction, a, before.version());
        RunReport now = RunReports.read(transaction, b, after.version());
        return new Diff(
                was,
                now,
                definitionChanges(was, now),
                inputs(rowsRead(transaction, a), rowsRead(transaction, b), was, now),
                reader.batches(),
                reader.keys(),
                reader.values(),
                rows,
                changes,
                causes,
                request.withEvents() ? reader.events(request.tolerance(), request.limit()) : null,
                request.withEvents() && rows.count() > 0
                        ? ChainDiff.below(
                                transaction, before, after, request.filter(), request.tolerance(), request.limit())
                        : List.of(),
                !request.filter().choosesAll(),
                rows.count() == 0 && reader.choosesNothing());
    }

    public boolean isEqual() {
        return rows.count() == 0;
    }

    public static List<String> causesOf(QueryResult.Row row) {
        return List.of(JsonMapper.shared().readValue(row.text("_causes"), String[].class));
    }

    private static List<String> definitionChanges(RunReport before, RunReport after) {
        List<String> changes = new ArrayList<>(DefinitionChanges.settings(settings(before), settings(after)));
        int oldRules = before.pipeline().plan().rulesVersion();
        int newRules = after.pipeline().plan().rulesVersion();
        if (oldRules != newRules) {
            changes.add("the edition of Tidemark's rules: " + oldRules + " -> " + newRules);
        }
        if (changes.isEmpty() && !replayKey(before).equals(replayKey(after))) {
            changes.add(DefinitionChanges.beyondSettings(before.pipeline(), after.pipeline()) + " has changed");
        }
        replaced(before.run(), after.run()).forEach(function -> changes.add(UserFunctions.describe(List.of(function))));
        return changes;
    }

    /** The key without its layout, because the format in which a run is stored is no part of its definition. */
    private static String replayKey(RunReport run) {
        return ReplayKey.of(run.version().definition(), run.pipeline(), 0);
    }

    /** The functions that both runs call, with other bodies. One that only one run calls shows in the settings. */
    private static List<String> replaced(Run a, Run b) {
        return a.functionsDifferingFrom(b).stream()
                .filter(function -> Stream.of(a, b)
                        .allMatch(
                                run -> requireNonNull(run.functions()).hashes().containsKey(function)))
                .toList();
    }

    private static SortedMap<String, String> settings(RunReport report) {
        return report.version().definition().settingsOf(report.pipeline());
    }

    /** How many rows of each input a run has read, itself or through its upstreams. */
    private static ToLongFunction<Input> rowsRead(Transaction transaction, Run run) {
        List<Totals> chain = new Runs(transaction)
                .chainOf(run).stream()
                        .map(each -> RunReports.totals(transaction, each.id()))
                        .toList();
        return input -> chain.stream()
                .mapToLong(totals -> totals.of(input).rows())
                .max()
                .orElseThrow();
    }

    private static List<InputRows> inputs(
            ToLongFunction<Input> was, ToLongFunction<Input> now, RunReport before, RunReport after) {
        return Stream.of(before, after)
                .flatMap(report -> report.pipeline().sources().stream())
                .map(input -> new InputRows(input.name(), was.applyAsLong(input), now.applyAsLong(input)))
                .filter(input -> input.oldRows() != input.newRows())
                .distinct()
                .toList();
    }
}
