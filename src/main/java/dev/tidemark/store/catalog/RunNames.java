package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.CLOSES;
import static dev.tidemark.store.generated.Tables.LABELS;
import static dev.tidemark.store.generated.Tables.PERIODS;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.regex.Pattern;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * The names of runs: labels, and the names of closes that stand. A name means at most one run of each pipeline, and
 * keeps it from being pruned.
 */
public final class RunNames {
    private static final Pattern NAME =
            Pattern.compile("(?!\\d+$|current$|previous$)[\\p{L}\\p{N}][\\p{L}\\p{N}._-]{0,62}");

    private final DSLContext sql;
    private final Runs runs;

    public RunNames(Transaction transaction) {
        sql = transaction.sql();
        runs = new Runs(transaction);
    }

    public void label(Run run, String name) {
        claim(run, name, "a label");
        sql.insertInto(LABELS, LABELS.NAME, LABELS.PIPELINE, LABELS.RUN_ID)
                .values(name, run.pipeline(), run.id())
                .onConflictDoNothing()
                .execute();
    }

    /** Fails unless a run may have this name. It then stays free, and the run kept, until the transaction ends. */
    void claim(Run run, String name, String what) {
        if (!NAME.matcher(name).matches()) {
            throw TidemarkException.input(Words.quote(name) + " cannot be " + what
                    + ". Use up to 63 letters, digits, '.', '_' and '-', but not a number, 'current' or 'previous'.");
        }
        runs.holdResults(run);
        Integer labelled = sql.fetchValue(LABELS.RUN_ID, LABELS.NAME.eq(name).and(LABELS.PIPELINE.eq(run.pipeline())));
        if (labelled != null && labelled != run.id()) {
            throw TidemarkException.input("The label " + name + " is on run " + labelled + ". Take it off with"
                    + " 'tidemark label --remove " + name + "', or choose another.");
        }
        if (sql.fetchExists(
                PERIODS,
                PERIODS.NAME.eq(name).and(PERIODS.PIPELINE.eq(run.pipeline())).and(PERIODS.RUN_ID.ne(run.id())))) {
            throw nameOfClose(name, run.pipeline());
        }
    }

    static TidemarkException nameOfClose(String name, String pipeline) {
        return TidemarkException.input("A close of " + pipeline + " has the name " + name + ". Choose another.");
    }

    /** Takes a label off the runs of some pipelines, or of all, and returns their ids. */
    public List<Integer> unlabel(String name, List<String> pipelines) {
        List<Integer> ids = sql.deleteFrom(LABELS)
                .where(LABELS.NAME.eq(name), LABELS.PIPELINE.in(runs.pipelines(pipelines)))
                .returningResult(LABELS.RUN_ID)
                .fetch(LABELS.RUN_ID);
        if (ids.isEmpty()) {
            throw TidemarkException.input(
                    sql.fetchExists(PERIODS, PERIODS.NAME.eq(name))
                            ? name
                                    + " is the name of a close, and not a label. 'tidemark reopen' undoes the last close."
                            : "No run " + (pipelines.isEmpty() ? "" : "of " + String.join(" or ", pipelines) + " ")
                                    + "has the label " + Words.quote(name) + ". 'tidemark runs' lists them.");
        }
        return ids.stream().sorted().toList();
    }

    public List<String> labelsOf(Run run) {
        return sql.select(LABELS.NAME)
                .from(LABELS)
                .where(LABELS.RUN_ID.eq(run.id()))
                .orderBy(LABELS.NAME)
                .fetch(LABELS.NAME);
    }

    /** Every label, and the name of every close, reopened ones too. */
    public List<String> all() {
        return sql.select(LABELS.NAME)
                .from(LABELS)
                .union(DSL.select(CLOSES.NAME).from(CLOSES))
                .fetch(0, String.class);
    }
}
