package dev.tidemark.audit;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.LatePolicy;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Definitions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A pipeline's stored arrivals under several delays, allowances and values of {@code idle}.
 *
 * @param trials by {@code idle}, then by delay, then by allowance
 * @param waitsByArrival whether waits are measured in arrival time; else they are in event time
 * @param arrivedAtOnce whether the rows arrived too close together for any source to fall idle
 */
public record TuneCurve(Pipeline pipeline, List<Trial> trials, boolean waitsByArrival, boolean arrivedAtOnce) {
    /** The shares of the rows that the delays, and the allowances, cover when the user names none. */
    private static final double[] DELAYS_COVER = {0, 0.9, 0.99, 0.999};

    private static final double[] ALLOWANCES_COVER = {0, 0.99, 1};

    /** The values to try. Where a list is empty, the pipeline's own setting is tried, and a few that fit the data. */
    public record Choices(List<Long> delays, List<Long> allowances, List<Long> idles) {}

    /** Tries every combination. Unless some are chosen, another {@code idle} is tried only if a source stalls the watermark. */
    public static TuneCurve of(
            Database database, String name, Choices chosen, RunResources resources, Progress progress) {
        Pipeline pipeline = database.call(
                transaction -> new Definitions(transaction).current().pipeline(name));
        if (pipeline.upstream() != null) {
            throw TidemarkException.input(
                    "The pipeline " + name + " reads " + pipeline.upstream().name()
                            + ", and lateness is decided once, in the first pipeline of a chain. Tune that one.");
        }
        LatePolicy late = pipeline.operation()
                .latePolicy()
                .orElseThrow(() -> TidemarkException.input("The pipeline " + name
                        + " has no window, join or sort, so no row is late and there is nothing to tune."));
        if (!hasDelay(pipeline) && !chosen.delays().isEmpty()) {
            throw TidemarkException.input(
                    "The watermark of " + name + " follows a column, and has no delay. Leave --delay out.");
        }
        if (late.allowed().isEmpty() && !chosen.allowances().isEmpty()) {
            throw TidemarkException.input("A sort allows no lateness. Leave --allowed out.");
        }
        TrialReplay replay = new TrialReplay(database, pipeline, resources, progress);
        List<TrialReplay.Measured> measured = new ArrayList<>();
        long ownIdle = pipeline.watermark().idle();
        for (long idle : chosen.idles().isEmpty() ? Set.of(ownIdle) : new TreeSet<>(chosen.idles())) {
            measured.addAll(tryPairs(pipeline, replay, chosen, idle));
        }
        long fitting = measured.get(0).fittingIdle().orElse(ownIdle);
        if (chosen.idles().isEmpty()
                && fitting < ownIdle
                && measured.stream().anyMatch(each -> each.trial().stall() != null)) {
            measured.addAll(tryPairs(pipeline, replay, chosen, fitting));
        }
        return new TuneCurve(
                pipeline,
                measured.stream().map(TrialReplay.Measured::trial).toList(),
                replay.hasArrivals(),
                measured.get(0).fittingIdle().isEmpty());
    }

    /** How late the rows are depends on {@code idle}, so each value of it has its own delays and allowances. */
    private static List<TrialReplay.Measured> tryPairs(
            Pipeline pipeline, TrialReplay replay, Choices chosen, long idle) {
        boolean fitsDelays = hasDelay(pipeline) && chosen.delays().isEmpty();
        boolean fitsAllowances =
                pipeline.operation().latePolicy().orElseThrow().allowed().isPresent()
                        && chosen.allowances().isEmpty();
        TrialReplay.Measured strictest = fitsDelays || fitsAllowances ? replay.measure(0, 0, idle) : null;
        RoundDurations lateness = strictest == null ? new RoundDurations() : strictest.lateness();
        List<TrialReplay.Measured> measured = new ArrayList<>();
        for (long delay : choices(
                chosen.delays(), pipeline.watermark().delay(), lateness, fitsDelays ? DELAYS_COVER : new double[0])) {
            for (long allowed : choices(
                    chosen.allowances(),
                    allowed(pipeline),
                    lateness,
                    fitsAllowances ? ALLOWANCES_COVER : new double[0])) {
                measured.add(
                        strictest != null && delay == 0 && allowed == 0
                                ? strictest
                                : replay.measure(delay, allowed, idle));
            }
        }
        return measured;
    }

    private static boolean hasDelay(Pipeline pipeline) {
        return pipeline.clocks().stream().anyMatch(clock -> clock.guarantee() == null);
    }

    /** Reads a delay to try, as the user wrote it. */
    public static long parseDelay(String text) {
        return Micros.parseDuration(text).stream()
                .filter(duration -> duration >= 0)
                .findFirst()
                .orElseThrow(() -> TidemarkException.input(
                        Words.quote(text) + " is no duration to try. Write one like 0s, 30s or 1h30m."));
    }

    /** Reads an allowance or an {@code idle} to try, which may also be for ever. */
    public static long parseAllowance(String text) {
        return text.equals("forever") ? Micros.FOREVER : parseDelay(text);
    }

    /** Whether no stored row reaches the operator, so that there was nothing to measure. */
    public boolean isEmpty() {
        return trials.get(0).rows() == 0;
    }

    /** Whether a trial has the pipeline's own settings. */
    public boolean isApplied(Trial trial) {
        return trial.delay() == pipeline.watermark().delay()
                && trial.allowed() == allowed(pipeline)
                && hasOwnIdle(trial);
    }

    public boolean hasOwnIdle(Trial trial) {
        return trial.idle() == pipeline.watermark().idle();
    }

    /** The candidate with the shortest delay, then allowance, then {@code idle}, that keeps within two shares. */
    public Optional<Trial> suggestion(double mostRefused, double mostCorrected) {
        return trials.stream()
                .filter(Trial::isCandidate)
                .filter(trial -> trial.refusedShare() <= mostRefused && trial.correctedShare() <= mostCorrected)
                .min(Comparator.comparingLong(Trial::delay)
                        .thenComparingLong(Trial::allowed)
                        .thenComparingLong(Trial::idle));
    }

    private static Set<Long> choices(List<Long> given, long own, RoundDurations lateness, double[] shares) {
        Set<Long> choices = new TreeSet<>(given);
        if (given.isEmpty()) {
            choices.add(own);
            Arrays.stream(shares).forEach(share -> choices.add(lateness.covering(share)));
        }
        return choices;
    }

    private static long allowed(Pipeline pipeline) {
        return pipeline.operation().latePolicy().orElseThrow().allowed().orElse(0);
    }
}
