package dev.tidemark.audit;

import dev.tidemark.definition.Input;
import dev.tidemark.row.Arrival;
import dev.tidemark.store.Database;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.Run;
import dev.tidemark.store.catalog.RunFigures;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.input.ReadPlan;
import dev.tidemark.store.result.Relation;
import dev.tidemark.store.result.Total;
import dev.tidemark.store.result.Totals;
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

    public static Verification of(Database database, Run run) {
        RunView view = database.call(transaction -> RunView.of(transaction, run));
        Totals recorded = database.call(transaction -> RunFigures.totals(transaction, run.id()));
        List<Check> checks = new ArrayList<>();
        for (Input input : view.pipeline().inputs()) {
            checks.add(check("tidemark_in." + input.name(), true, recorded.of(input), total(database, run, input)));
        }
        for (Relation relation : run.isPruned() ? Set.<Relation>of() : view.relations()) {
            Total found = database.call(transaction -> {
                RunView.preferHashJoins(transaction);
                return view.total(transaction, relation);
            });
            checks.add(check("tm_" + run.pipeline() + "." + relation, false, recorded.of(relation), found));
        }
        if (!run.isPruned()
                && database.call(
                        transaction -> new Runs(transaction).get(run.id()).isPruned())) {
            return of(database, database.call(transaction -> new Runs(transaction).get(run.id())));
        }
        return new Verification(
                run,
                checks,
                recorded.fingerprint(view.version().layout().shape()).equals(run.fingerprint()));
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

    private static Total total(Database database, Run run, Input input) {
        Total total = new Total();
        ReadPlan plan = database.call(transaction -> new ReadPlan(transaction, input, run.cut(), Arrival.START));
        database.run(transaction -> plan.forEachStored(transaction, row -> total.addRow(row, row.length)));
        return total;
    }
}
