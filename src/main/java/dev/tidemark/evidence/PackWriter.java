package dev.tidemark.evidence;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.audit.Diff;
import dev.tidemark.audit.Verification;
import dev.tidemark.model.Close;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.Closes;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.evidence.PackQueries;
import dev.tidemark.store.evidence.PackedFunctions;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Writes a pack of some runs, with the runs that they read. The transaction must read one snapshot. */
public final class PackWriter {
    private static final int DIFFERENCES_SUMMARISED = 40;

    /** A pack that has been written. */
    public record Written(PackContents contents, String seal) {}

    private final Transaction transaction;
    private final SortedMap<Integer, RunView> views = new TreeMap<>();
    private final Set<PackIndex.Comparison> comparisons = new LinkedHashSet<>();

    public PackWriter(Transaction transaction) {
        this.transaction = transaction;
    }

    public void add(Run run) {
        new Runs(transaction).chainOf(run).forEach(each -> views.put(each.id(), RunView.kept(transaction, each)));
    }

    /** Adds two runs and their diff, and the diffs of their upstreams for as long as those are of one pipeline. */
    public void compare(Run before, Run after) {
        before.requireSamePipeline(after);
        add(before);
        add(after);
        comparisons.add(new PackIndex.Comparison(
                before.id(), after.id(), before.keepsStoppedLookups() && after.keepsStoppedLookups()));
        Integer was = before.upstreamRunId();
        Integer now = after.upstreamRunId();
        if (was != null
                && now != null
                && !was.equals(now)
                && run(was).pipeline().equals(run(now).pipeline())) {
            compare(run(was), run(now));
        }
    }

    private Run run(int id) {
        return requireNonNull(views.get(id)).run();
    }

    /** A pack of an altered run would seal the alteration. */
    private void requireIntact(RunView view) {
        if (!Verification.ofOne(transaction, view.run()).isIntact()) {
            throw TidemarkException.input("The stored rows of run " + view.run().id()
                    + " have been altered, so no pack was written. 'tidemark verify "
                    + view.run().id() + "' says where.");
        }
    }

    /** The summary is called last, with all that the pack holds, and gives the lines of its file. */
    public Written write(Path file, Function<PackContents, List<String>> summary) throws IOException {
        SortedMap<String, String> functions = new TreeMap<>();
        views.values().forEach(view -> functions.putAll(PackedFunctions.of(transaction, view)));
        List<RunReport> reports = views.values().stream()
                .map(view -> RunReports.read(transaction, view.run(), view.version()))
                .toList();
        PackedDefinitions definitions = new PackedDefinitions(reports);
        PackIndex index = new PackIndex(
                reports.stream()
                        .map(report -> PackIndex.PackedRun.of(report, definitions.numberOf(report)))
                        .toList(),
                List.copyOf(comparisons),
                List.copyOf(functions.keySet()));

        try (PackOutput pack = new PackOutput(file)) {
            views.values().forEach(this::requireIntact);
            pack.add(PackIndex.PATH, index.toJson());
            addNumbered(pack, PackLayout::definition, definitions.texts());
            addNumbered(pack, PackLayout::function, List.copyOf(functions.values()));
            PackContents contents = new PackContents(index, reports, closes(), diffs(), addTables(pack, index));
            pack.add(PackLayout.SUMMARY, String.join("\n", summary.apply(contents)) + "\n");
            return new Written(contents, pack.seal());
        }
    }

    private static void addNumbered(PackOutput pack, IntFunction<String> path, List<String> texts) throws IOException {
        for (int i = 0; i < texts.size(); i++) {
            pack.add(path.apply(i + 1), texts.get(i));
        }
    }

    private Map<String, Long> addTables(PackOutput pack, PackIndex index) throws IOException {
        Map<String, String> tables = new LinkedHashMap<>();
        tables.put(PackLayout.LEDGER, PackQueries.ledger(transaction, PackLayout.inputs(index, views)));
        tables.putAll(PackLayout.tables(transaction, index, views));
        RunView.preferHashJoins(transaction);
        Map<String, Long> rows = new LinkedHashMap<>();
        for (Map.Entry<String, String> table : tables.entrySet()) {
            pack.add(table.getKey(), sink -> rows.put(table.getKey(), transaction.copyCsvOut(table.getValue(), sink)));
        }
        return rows;
    }

    private List<Close> closes() {
        return views.values().stream()
                .flatMap(view -> new Closes(transaction).of(view.run()).stream())
                .toList();
    }

    private List<Diff> diffs() {
        Diff.Request request = new Diff.Request(BigDecimal.ZERO, /* withEvents= */ false, DIFFERENCES_SUMMARISED);
        return comparisons.stream()
                .map(pair -> Diff.of(transaction, run(pair.oldId()), run(pair.newId()), request))
                .toList();
    }
}
