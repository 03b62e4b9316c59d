package dev.tidemark.audit;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.model.Run;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Relation;
import dev.tidemark.row.Arrival;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.input.ReadPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Whether a run's stored inputs and results still have the hashes that it recorded.
 *
 * @param checks the inputs, then the relations; a pruned run has only the inputs
 * @param fingerprintHolds whether the recorded hashes still give the recorded fingerprint
 */
public record Verification(Run run, List<Check> checks, boolean fingerprintHolds) {
    /**
     * One table or view.
     *
     * @param relation its name in SQL
     * @param foundRows how many of the run's rows it has now
     */
    public record Check(String relation, boolean isInput, long recordedRows, long foundRows, boolean intact) {}

    /**
     * Also verifies the runs that it read. The transaction must read one snapshot, or a prune would look like an edit.
     */
    public static Verification of(Transaction transaction, Run run) {
        List<Verification> chain = new Runs(transaction)
                .chainOf(run).stream().map(each -> ofOne(transaction, each)).toList();
        return new Verification(
                run,
                chain.stream().flatMap(each -> each.checks.stream()).distinct().toList(),
                chain.stream().allMatch(Verification::fingerprintHolds));
    }

    /** Verifies a run without those that it read. */
    public static Verification ofOne(Transaction transaction, Run run) {

        new Erasures(transaction).sincePruning(run).stream().findFirst().ifPresent(erasure -> {
            throw TidemarkException.input("Run " + run.id() + " cannot be verified: it was pruned, and erasure "
                    + erasure.id() + " has since changed the rows that it read. 'tidemark rerun " + run.id()
                    + "' replays what is left.");
        });
        RunView view = RunView.of(transaction, run);
        Totals recorded = RunReports.totals(transaction, run.id());
        List<Check> checks = new ArrayList<>();
        for (Input input : view.pipeline().inputs()) {
            checks.add(check(
                    "tidemark_in." + input.name(),
                    /* isInput= */ true,
                    recorded.of(input),
                    total(transaction, run, input)));
        }
        RunView.preferHashJoins(transaction);
        for (Relation relation : run.isPruned() ? Set.<Relation>of() : view.relations()) {
            String name = "tm_" + run.pipeline() + "." + relation;
            Total found = view.total(transaction, relation);
            long rows = recorded.rowsIn(relation);
            checks.add(
                    relation.isHashed()
                            ? check(name, /* isInput= */ false, recorded.of(relation), found)
                            : new Check(name, /* isInput= */ false, rows, found.rows(), rows == found.rows()));
        }
        return new Verification(
                run, checks, recorded.fingerprint(view.pipeline().plan()).equals(run.fingerprint()));
    }

    public boolean isIntact() {
        return fingerprintHolds && checks.stream().allMatch(Check::intact);
    }

    private static Check check(String relation, boolean isInput, Total recorded, Total found) {
        return new Check(
                relation,
                isInput,
                recorded.rows(),
                found.rows(),
                recorded.toString().equals(found.toString()));
    }

    private static Total total(Transaction transaction, Run run, Input input) {
        Total total = new Total();
        new ReadPlan(transaction, input, run.cut(), Arrival.START)
                .forEachStored(transaction, row -> total.addRow(row, row.length));
        return total;
    }
}
