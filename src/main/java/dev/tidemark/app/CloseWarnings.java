package dev.tidemark.app;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.LatePolicy;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.PeriodWindows;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.StatusQueries;
import dev.tidemark.store.catalog.Closes;
import dev.tidemark.store.catalog.Runs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** What may surprise someone who closes a period at a run's figures. */
record CloseWarnings(Transaction transaction, RunView view, Instant through, PeriodWindows period) {
    List<String> all() {
        return Stream.of(straddling(), ahead(), backlog(), behindUpstream(), refusals())
                .flatMap(Optional::stream)
                .toList();
    }

    /** Windows of another shape can hold a closed period's rows, and yet end after it. */
    static List<String> ofNewWindows(Transaction transaction, Definition definition) {
        List<String> warnings = new ArrayList<>();
        for (Pipeline pipeline : definition.pipelines().values()) {
            new Closes(transaction).last(pipeline.name()).ifPresent(close -> {
                Pipeline closed = RunView.of(transaction, new Runs(transaction).get(close.runId()))
                        .pipeline();
                if (!closed.windowing()
                        .map(Windowing::shape)
                        .equals(pipeline.windowing().map(Windowing::shape))) {
                    warnings.add(pipeline.name() + " was closed as " + close.name()
                            + " with other windows. Rows that now fall in a window" + " which ends after "
                            + close.through() + " can be in booked twice, until you add the adjustments.");
                }
            });
        }
        return warnings;
    }

    private Optional<String> straddling() {
        return Optional.ofNullable(period.nextEnd())
                .map(
                        end -> name() + " has windows that start before " + through + " but end later, the first at "
                                + end
                                + ". They stay open. To include them, reopen this close, and close through their end. A time without an offset is in UTC.");
    }

    private Optional<String> ahead() {
        Instant watermark = view.run().watermark();
        return watermark != null && !watermark.isBefore(through)
                ? Optional.empty()
                : Optional.of("The watermark of " + name() + " has not reached " + through
                        + ". Any window of the period that appears later will be an adjustment.");
    }

    private Optional<String> backlog() {
        long rows = view.pipeline().sources().stream()
                .map(input -> StatusQueries.backlog(transaction, input, view.run()))
                .mapToLong(backlog -> backlog.added() + backlog.voided())
                .sum();
        return rows == 0
                ? Optional.empty()
                : Optional.of("Run " + view.run().id() + " of " + name() + " has not seen "
                        + Words.count(rows, "stored or voided row")
                        + ". Whatever the next run changes in the period will be an adjustment.");
    }

    private Optional<String> behindUpstream() {
        return StatusQueries.upstreamState(transaction, name()).isBehind()
                ? Optional.of(
                        name() + " has not read the current results of its upstream, so their figures may not agree.")
                : Optional.empty();
    }

    /**
     * A row that is refused changes no window, so it never shows as an adjustment. The first refusal in a chain counts.
     */
    private Optional<String> refusals() {
        return view.version().definition().chainOf(view.pipeline()).stream()
                .filter(pipeline ->
                        pipeline.windowing().filter(Windowing::backfill).isEmpty())
                .flatMap(pipeline ->
                        pipeline.operation().latePolicy().flatMap(policy -> refusal(pipeline, policy)).stream())
                .findFirst();
    }

    private static Optional<String> refusal(Pipeline pipeline, LatePolicy policy) {
        OptionalLong allowed = policy.allowed();
        String lost = " refuses rows that come too late for this period. They will be in tm_" + pipeline.name()
                + ".rejects, and never be adjustments.";
        if (allowed.isEmpty()) {
            return Optional.of(pipeline.name() + lost);
        }
        return allowed.getAsLong() == Micros.FOREVER
                ? Optional.empty()
                : Optional.of("With a late.allowed of " + Micros.formatDuration(allowed.getAsLong()) + ", "
                        + pipeline.name() + lost + " To count them, set 'late: {allowed: forever}'.");
    }

    private String name() {
        return view.run().pipeline();
    }
}
