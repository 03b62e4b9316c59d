package dev.tidemark.evidence;

import static java.util.Objects.requireNonNull;

import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.ComparableDiff;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.evidence.PackQueries;
import dev.tidemark.store.evidence.PackedInput;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The files of a pack. Writing a pack and verifying one both follow this list. */
final class PackLayout {
    static final String SUMMARY = "summary.txt";
    static final String LEDGER = "ledger.csv";

    /** In the format of {@code sha256sum}, with a line for every other file except the seal. */
    static final String MANIFEST = "manifest.sha256";

    /** The SHA-256 of the manifest. It shows damage to the manifest, but only a copy kept elsewhere shows forgery. */
    static final String SEAL = "seal.txt";

    private PackLayout() {}

    static String definition(int number) {
        return "definitions/" + number + ".yaml";
    }

    static String function(int number) {
        return "functions/" + number + ".sql";
    }

    static String input(String name) {
        return "inputs/" + name + ".csv";
    }

    /**
     * The query of each file that a replay can write again: the inputs, the results and the diffs.
     *
     * @param views the runs in this database, by the ids that they have in the pack
     */
    static Map<String, String> tables(Transaction transaction, PackIndex index, Map<Integer, RunView> views) {
        Map<String, String> tables = new LinkedHashMap<>();
        inputs(index, views)
                .forEach(input -> tables.put(input(input.input().name()), PackQueries.input(transaction, input)));
        for (PackIndex.PackedRun run : index.runs()) {
            RunView view = requireNonNull(views.get(run.id()));
            view.relations()
                    .forEach(relation -> tables.put(
                            "results/" + run.pipeline() + "/run-" + run.id() + "/" + relation + ".csv",
                            PackQueries.relation(view, relation)));
        }
        for (PackIndex.Comparison pair : index.comparisons()) {
            RunView after = requireNonNull(views.get(pair.newId()));
            ComparableDiff diff = new ComparableDiff(transaction, requireNonNull(views.get(pair.oldId())), after);
            String folder = "diffs/" + after.run().pipeline() + "/run-" + pair.oldId() + "-to-" + pair.newId() + "/";
            tables.put(folder + "diff.csv", PackQueries.canonical(diff.differences()));
            tables.put(folder + "diff_events.csv", PackQueries.canonical(diff.events(pair.namesLookups())));
        }
        return tables;
    }

    static List<PackedInput> inputs(PackIndex index, Map<Integer, RunView> views) {
        return PackedInput.of(index.runs().stream()
                .map(run -> new PackedInput.Reading(
                        requireNonNull(views.get(run.id())).pipeline(), run.cut()))
                .toList());
    }
}
