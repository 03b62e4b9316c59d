package dev.tidemark.app;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Close;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.PeriodWindows;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.Closes;
import dev.tidemark.store.catalog.RunReferences;
import dev.tidemark.store.catalog.Runs;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Fixes the windows that end by some time at the figures of the current runs, or undoes that. A close changes no run:
 * it only decides which run the view {@code booked} shows for those windows. Either all pipelines are closed, or none.
 */
public final class ClosePeriod {
    /** A pipeline's close, and the number of windows in its period. */
    public record Closed(Close close, long windows, List<String> warnings) {}

    private final Application app;

    public ClosePeriod(Application app) {
        this.app = app;
    }

    /** Without a name, the close is named after its time. */
    public List<Closed> close(List<String> pipelines, Instant through, @Nullable String name) {
        String dated = "through-" + through.toString().replace("T00:00:00Z", "").replace(':', '-');
        app.finishErasure();
        return app.database.call(transaction -> {
            Closes closes = new Closes(transaction);
            closes.lock();
            Map<String, RunView> runs = holdCurrent(transaction, pipelines);
            Map<String, PeriodWindows> periods = new HashMap<>();
            runs.forEach((pipeline, view) -> periods.put(pipeline, closable(transaction, view, through)));
            return closes
                    .add(runs.values().stream().map(RunView::run).toList(), name == null ? dated : name, through)
                    .stream()
                    .map(close -> {
                        PeriodWindows period = requireNonNull(periods.get(close.pipeline()));
                        RunView view = requireNonNull(runs.get(close.pipeline()));
                        return new Closed(
                                close, period.windows(), new CloseWarnings(transaction, view, through, period).all());
                    })
                    .toList();
        });
    }

    /** Undoes the last close of each named pipeline. Without names, it undoes the last close of any. */
    public List<Close> reopen(List<String> pipelines, @Nullable String reason) {
        app.finishErasure();
        return app.database.call(transaction -> {
            Closes closes = new Closes(transaction);
            closes.lock();
            for (String name : pipelines) {
                if (closes.last(name).isEmpty() && closes.hasName(name)) {
                    throw TidemarkException.input(
                            name
                                    + " is a close, and not a pipeline. 'tidemark reopen' undoes the last close, so repeat it to reach an earlier one.");
                }
            }
            List<Close> last = pipelines.isEmpty()
                    ? closes.last()
                    : new Runs(transaction)
                            .pipelines(pipelines).stream()
                                    .distinct()
                                    .map(pipeline -> closes.last(pipeline)
                                            .orElseThrow(() -> TidemarkException.input("The pipeline " + pipeline
                                                    + " has no close to reopen. Nothing was changed.")))
                                    .toList();
            if (last.isEmpty()) {
                throw TidemarkException.input("There is no close to reopen. tidemark.closes lists the earlier ones.");
            }
            return last.stream().map(close -> closes.reopen(close, reason)).toList();
        });
    }

    /** The current runs by pipeline. They stay current until the transaction ends. */
    private static Map<String, RunView> holdCurrent(Transaction transaction, List<String> pipelines) {
        RunReferences references = new RunReferences(transaction);
        Runs runs = new Runs(transaction);
        Map<String, RunView> held = new LinkedHashMap<>();
        for (Run seen : runs.inLockOrder(pipelines.stream()
                .map(name -> references.resolve("current", name))
                .toList())) {
            runs.holdResults(seen);
            held.put(seen.pipeline(), RunView.kept(transaction, references.resolve("current", seen.pipeline())));
        }
        return held;
    }

    private static PeriodWindows closable(Transaction transaction, RunView view, Instant through) {
        String pipeline = view.run().pipeline();
        if (view.pipeline().windowing().isEmpty()) {
            throw refused("Run " + view.run().id() + " of " + pipeline
                    + " has no windows to close. To keep its rows, label it.");
        }
        Optional<Close> last = new Closes(transaction).last(pipeline);
        if (last.isPresent() && !last.get().through().isBefore(through)) {
            throw refused(pipeline + " is closed through " + last.get().through() + " already, as "
                    + last.get().name() + ". Give a later time, or undo that close with 'tidemark reopen " + pipeline
                    + "'.");
        }
        PeriodWindows period = PeriodWindows.of(
                transaction,
                view,
                last.map(close -> Micros.of(close.through())).orElse(Micros.BEGINNING),
                Micros.of(through));
        if (period.pending() > 0) {
            throw refused("Run " + view.run().id() + " of " + pipeline + " has "
                    + Words.count(period.pending(), "pending window")
                    + " in that period, because its watermark has not reached " + period.lastPendingEnd()
                    + ". Load later rows and run it again, or run it with --finish.");
        }
        return period;
    }

    private static TidemarkException refused(String reason) {
        return TidemarkException.input(reason + " Nothing was closed.");
    }
}
