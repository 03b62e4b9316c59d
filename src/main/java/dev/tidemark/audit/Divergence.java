package dev.tidemark.audit;

import dev.tidemark.definition.Input;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a rerun parts from its original.
 *
 * @param relation the first whose hashes differ; none if the rerun reproduces the original
 * @param originalRow the first of that relation that only the original has
 * @param rerunRow the first that only the rerun has
 * @param changedInputs the inputs that no longer hold what the original read
 * @param changedFunctions the functions of the user's that were not the same
 * @param versions the software that was not the same
 * @param erasures those that came after the original was pruned, and so did not rebuild it
 */
public record Divergence(
        @Nullable Relation relation,
        QueryResult.@Nullable Row originalRow,
        QueryResult.@Nullable Row rerunRow,
        List<String> changedInputs,
        List<String> changedFunctions,
        List<Software> versions,
        List<Erasure> erasures) {

    public record Software(String name, String original, String rerun) {}

    public static Divergence of(Transaction transaction, Run original, Run rerun) {
        RunView before = RunView.of(transaction, original);
        RunView after = RunView.of(transaction, rerun);
        Totals was = RunReports.totals(transaction, original.id());
        Totals now = RunReports.totals(transaction, rerun.id());
        List<Erasure> erasures = new Erasures(transaction).sincePruning(original);
        // An erasure also removes a pruned run's hashes, so its inputs and relations cannot be compared.
        List<String> inputs = after.pipeline().inputs().stream()
                .filter(input -> erasures.isEmpty())
                .filter(input -> !was.of(input).toString().equals(now.of(input).toString()))
                .map(Input::name)
                .toList();
        List<String> functions = original.functionsDifferingFrom(rerun);
        List<Software> versions = Stream.of(
                        new Software(
                                "tidemark",
                                original.versions().tidemark(),
                                rerun.versions().tidemark()),
                        new Software(
                                "postgres",
                                original.versions().postgres(),
                                rerun.versions().postgres()),
                        new Software(
                                "tzdata",
                                original.versions().tzdata(),
                                rerun.versions().tzdata()))
                .filter(software -> !software.original().equals(software.rerun()))
                .toList();
        List<Relation> differing = after.relations().stream()
                .filter(relation -> erasures.isEmpty())
                .filter(relation ->
                        !was.of(relation).toString().equals(now.of(relation).toString()))
                .toList();
        RunView.preferHashJoins(transaction);
        // A relation that reads an edited input shows the edit in both runs, so the first row may be in a later one.
        boolean isPruned = Stream.of(original, rerun)
                .anyMatch(run -> new Runs(transaction).get(run.id()).isPruned());
        for (Relation relation : isPruned ? List.<Relation>of() : differing) {
            QueryResult.Row lost = first(before.firstRowNotIn(transaction, after, relation));
            QueryResult.Row gained = first(after.firstRowNotIn(transaction, before, relation));
            if (lost != null || gained != null) {
                return new Divergence(relation, lost, gained, inputs, functions, versions, erasures);
            }
        }
        return new Divergence(
                differing.isEmpty() ? null : differing.get(0), null, null, inputs, functions, versions, erasures);
    }

    private static QueryResult.@Nullable Row first(QueryResult result) {
        return result.named().stream().findFirst().orElse(null);
    }
}
