package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.PROMOTIONS;
import static dev.tidemark.store.generated.Tables.RUNS;
import static dev.tidemark.store.generated.Tables.RUN_NAMES;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Finds the runs that users name: by id, by label, by a close's name, or as {@code current} or {@code previous}. */
public final class RunReferences {
    private final Runs runs;

    public RunReferences(Transaction transaction) {
        runs = new Runs(transaction);
    }

    /**
     * Finds the run that a user's reference names.
     *
     * @param reference an id, a label, the name of a close, {@code current} or {@code previous}
     * @param pipeline whose run is meant; may be null if the reference fits only one pipeline
     */
    public Run resolve(String reference, @Nullable String pipeline) {
        if (pipeline == null
                && isRelative(reference)
                && runs.pipelines(List.of()).size() != 1) {
            throw TidemarkException.input(
                    "There are several pipelines, so '" + reference
                            + "' needs one to be named, as with --pipeline, or the API's parameter 'pipeline'. Or give the run's id.");
        }
        List<Run> found = resolveAll(reference, pipeline);
        if (found.size() > 1) {
            throw TidemarkException.input(Words.quote(reference) + " names runs of "
                    + found.stream().map(Run::pipeline).collect(joining(", "))
                    + ". Choose one with --pipeline, or give the run's id.");
        }
        return found.get(0);
    }

    /** Like {@link #resolve}, but without a pipeline it finds the run of each that the reference fits. */
    public List<Run> resolveAll(String reference, @Nullable String pipeline) {
        if (reference.matches("\\d{1,9}")) {
            return List.of(runs.get(Integer.parseInt(reference)));
        }
        if (!isRelative(reference)) {
            return named(reference, pipeline);
        }
        List<String> names = runs.pipelines(Stream.ofNullable(pipeline).toList());
        List<Run> found = names.stream()
                .flatMap(name -> (reference.equals("current") ? runs.current(name) : previous(name)).stream())
                .toList();
        if (found.isEmpty()) {
            throw TidemarkException.input(
                    (names.size() == 1 ? "The pipeline " + names.get(0) + " has no " : "No pipeline has a ") + reference
                            + " run yet.");
        }
        return found;
    }

    public static boolean isRelative(String reference) {
        return reference.equals("current") || reference.equals("previous");
    }

    /** A name that only one run has needs no pipeline, and so ignores it. */
    private List<Run> named(String name, @Nullable String pipeline) {
        List<Run> all = runs.list(
                RUNS.RUN_ID.in(DSL.select(RUN_NAMES.RUN_ID).from(RUN_NAMES).where(RUN_NAMES.NAME.eq(name))),
                Integer.MAX_VALUE);
        List<Run> found = all.stream()
                .filter(run ->
                        all.size() == 1 || pipeline == null || run.pipeline().equals(pipeline))
                .sorted(Comparator.comparing(Run::pipeline))
                .toList();
        if (found.isEmpty()) {
            throw TidemarkException.input("No run " + (all.isEmpty() ? "" : "of " + pipeline + " ")
                    + "has the id or label " + Words.quote(name) + ". 'tidemark runs' lists them.");
        }
        return found;
    }

    /** The run that was current before the one that is now. */
    private Optional<Run> previous(String pipeline) {
        return runs.current(pipeline)
                .flatMap(run -> runs.first(RUNS.RUN_ID.in(DSL.select(PROMOTIONS.PREVIOUS_RUN_ID)
                        .from(PROMOTIONS)
                        .where(PROMOTIONS.RUN_ID.eq(run.id()))
                        .orderBy(PROMOTIONS.PROMOTION_ID.desc())
                        .limit(1))));
    }
}
