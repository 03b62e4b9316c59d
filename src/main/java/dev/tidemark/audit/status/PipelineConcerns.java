package dev.tidemark.audit.status;

import dev.tidemark.definition.Input;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.capture.CaptureFailures;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.RunHistory;
import dev.tidemark.store.catalog.RunReports;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Judges a pipeline by its current run, by the runs that came after it, and by what it has not yet replayed. */
final class PipelineConcerns {
    private final Transaction transaction;
    private final PipelineStatus status;
    private final String name;
    private final @Nullable Run current;
    private final List<Concern> concerns = new ArrayList<>();

    private PipelineConcerns(Transaction transaction, PipelineStatus status) {
        this.transaction = transaction;
        this.status = status;
        name = status.applied().name();
        current = status.current();
    }

    /**
     * @param report of the current run, if there is one
     * @param suspects the {@link KilledRuns#suspects} from before the transaction began
     */
    static Health of(
            Transaction transaction, PipelineStatus status, @Nullable RunReport report, Set<Integer> suspects) {
        PipelineConcerns judged = new PipelineConcerns(transaction, status);
        if (report != null) {
            judged.concerns.addAll(RunConcerns.of(transaction, report));
        }
        judged.standingBlock();
        judged.lastAttempt(suspects);
        judged.captures();
        judged.heldBack();
        judged.behind();
        new Erasures(transaction)
                .unfinished()
                .ifPresent(erasure -> judged.concerns.add(new Concern(
                        Concern.Kind.ERASURE_UNFINISHED,
                        null,
                        "Erasure " + erasure.id() + " is under way, or was interrupted.",
                        "If it was interrupted, 'tidemark erase' finishes it.")));
        return new Health(judged.concerns);
    }

    private Optional<Run> outstanding(Run.Status... statuses) {
        return RunHistory.newestWhole(transaction, name, statuses)
                .filter(run -> current == null || !current.supersedes(run));
    }

    /** Only a whole run that comes to its end, or a promotion, lifts a block. An overruled one is not raised again for the same results. */
    private void standingBlock() {
        boolean isOverruled = new Health(concerns).has(Concern.Kind.OVERRULED);
        outstanding(Run.Status.SUCCEEDED, Run.Status.BLOCKED)
                .filter(run -> run.status() == Run.Status.BLOCKED)
                .filter(run ->
                        current == null || !isOverruled || !Objects.equals(run.fingerprint(), current.fingerprint()))
                .ifPresent(run -> concerns.add(RunConcerns.blocked(run, RunReports.checks(transaction, run.id()))));
    }

    /** A failure stands until a later run comes to its end, so that a run which keeps failing never looks well. */
    private void lastAttempt(Set<Integer> suspects) {
        outstanding(Run.Status.SUCCEEDED, Run.Status.BLOCKED, Run.Status.FAILED)
                .filter(run -> run.status() == Run.Status.FAILED)
                .ifPresent(run -> concerns.add(RunConcerns.failed(run)));
        RunHistory.newest(transaction, name)
                .filter(run -> run.status() == Run.Status.RUNNING)
                .ifPresent(run -> concerns.add(
                        suspects.contains(run.id())
                                ? RunConcerns.killed(run)
                                : new Concern(
                                        Concern.Kind.RUNNING,
                                        run.id(),
                                        "Run " + run.id() + " has been under way since "
                                                + run.startedAt().truncatedTo(ChronoUnit.SECONDS) + ".",
                                        "Wait for it to end.")));
    }

    private void captures() {
        for (Input input : status.applied().sources()) {
            if (input.capture() != null) {
                CaptureFailures.since(transaction, input)
                        .ifPresent(since -> concerns.add(new Concern(
                                Concern.Kind.CAPTURE_FAILED,
                                null,
                                "The capture of " + input.name() + " has been failing since "
                                        + since.truncatedTo(ChronoUnit.SECONDS)
                                        + ", so its new rows are not being read.",
                                "'tidemark capture " + input.name() + "' tries again, and shows the error.")));
            }
        }
    }

    private void heldBack() {
        Run holder = status.upstream().heldBackBy();
        if (holder != null) {
            concerns.add(new Concern(
                    Concern.Kind.HELD_BACK,
                    holder.id(),
                    "This pipeline is waiting, because run " + holder.id() + " of " + holder.pipeline()
                            + (holder.status() == Run.Status.BLOCKED ? " was blocked." : " failed."),
                    "'tidemark status " + holder.pipeline() + "' says why."));
        }
    }

    private void behind() {
        String run = "'tidemark run " + name + "'";
        if (current == null) {
            concerns.add(new Concern(
                    Concern.Kind.NEVER_RUN,
                    null,
                    "It has no current run, so its views are empty.",
                    run + " makes one."));
            return;
        }
        List<String> added = status.rowsByInput(Backlog::added);
        List<String> voided = status.rowsByInput(Backlog::voided);
        if (current.isPartial() && !(added.isEmpty() && voided.isEmpty())) {
            concerns.add(new Concern(
                    Concern.Kind.PARTIAL, current.id(), RunConcerns.partOf(current), run + " replays them all."));
        }
        List<String> reasons = new ArrayList<>();
        added.forEach(rows -> reasons.add("It has not replayed " + rows + "."));
        voided.forEach(rows -> reasons.add("It still has " + rows + " from a voided load."));
        if (status.definitionChanged() || !status.changedFunctions().isEmpty()) {
            reasons.add("The definition, or a function that it calls, has changed since run " + current.id() + ".");
        }
        if (status.upstream().isBehind()) {
            reasons.add("A pipeline before it now shows other results.");
        }
        if (!reasons.isEmpty()) {
            concerns.add(new Concern(
                    Concern.Kind.BEHIND, current.id(), String.join(" ", reasons), run + " brings it up to date."));
        }
    }
}
