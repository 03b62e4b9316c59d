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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * A pipeline's stored arrivals under several delays and allowances.
 *
 * @param trials by delay, then by allowance
 * @param waitsByArrival whether waits are measured in arrival time; else they are in event time
 */
public record TuneCurve(Pipeline pipeline, List<Trial> trials, boolean waitsByArrival) {
    /** The shares of the rows that the delays, and the allowances, cover when the user names none. */
    private static final double[] DELAYS_COVER = {0, 0.9, 0.99, 0.999};

    private static final double[] ALLOWANCES_COVER = {0, 0.99, 1};

    /** Tries every pair. Where a list is empty, it takes the pipeline's own setting and a few that fit the data. */
    public static TuneCurve of(
            Database database,
            String name,
            List<Long> delays,
            List<Long> allowances,
            RunResources resources,
            Progress progress) {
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
        boolean hasDelay = pipeline.clocks().stream().anyMatch(clock -> clock.guarantee() == null);
        boolean hasAllowance = late.allowed().isPresent();
        if (!hasDelay && !delays.isEmpty()) {
            throw TidemarkException.input(
                    "The watermark of " + name + " follows a column, and has no delay. Leave --delay out.");
        }
        if (!hasAllowance && !allowances.isEmpty()) {
            throw TidemarkException.input("A sort allows no lateness. Leave --allowed out.");
        }
        TrialReplay replay = new TrialReplay(database, pipeline, resources, progress);
        long[] lateness = (hasDelay && delays.isEmpty()) || (hasAllowance && allowances.isEmpty())
                ? replay.lateness()
                : new long[0];
        List<Trial> trials = new ArrayList<>();
        for (long delay :
                choices(delays, pipeline.watermark().delay(), lateness, hasDelay ? DELAYS_COVER : new double[0])) {
            for (long allowed :
                    choices(allowances, allowed(pipeline), lateness, hasAllowance ? ALLOWANCES_COVER : new double[0])) {
                trials.add(replay.trial(delay, allowed));
            }
        }
        return new TuneCurve(pipeline, trials, replay.hasArrivals());
    }

    /** Reads a delay to try, as the user wrote it. */
    public static long parseDelay(String text) {
        return Micros.parseDuration(text).stream()
                .filter(duration -> duration >= 0)
                .findFirst()
                .orElseThrow(() -> TidemarkException.input(
                        Words.quote(text) + " is no duration to try. Write one like 0s, 30s or 1h30m."));
    }

    /** Reads an allowance to try, which may also be for ever. */
    public static long parseAllowance(String text) {
        return text.equals("forever") ? Micros.FOREVER : parseDelay(text);
    }

    /** Whether no stored row reaches the operator, so that there was nothing to measure. */
    public boolean isEmpty() {
        return trials.get(0).rows() == 0;
    }

    /** Whether a trial has the pipeline's own settings. */
    public boolean isApplied(Trial trial) {
        return trial.delay() == pipeline.watermark().delay() && trial.allowed() == allowed(pipeline);
    }

    /**
     * The shortest delay, and then the shortest allowance, that keeps within two shares. A delay so long that no window
     * is ever published has no corrections, but is of no use.
     */
    public Optional<Trial> suggestion(double mostRefused, double mostCorrected) {
        boolean anyPublishes = trials.stream().anyMatch(trial -> trial.medianWait() != null);
        return trials.stream()
                .filter(trial -> trial.medianWait() != null || !anyPublishes)
                .filter(trial -> trial.refusedShare() <= mostRefused && trial.correctedShare() <= mostCorrected)
                .findFirst();
    }

    private static Set<Long> choices(List<Long> given, long own, long[] lateness, double[] shares) {
        Set<Long> choices = new TreeSet<>(given);
        if (given.isEmpty()) {
            choices.add(own);
            Arrays.stream(shares).forEach(share -> choices.add(covering(lateness, share)));
        }
        return choices;
    }

    private static long covering(long[] lateness, double share) {
        double wanted = share * LongStream.of(lateness).sum();
        int step = 0;
        for (long covered = lateness[0]; covered < wanted; covered += lateness[step]) {
            step++;
        }
        return TrialCounter.STEPS[step];
    }

    private static long allowed(Pipeline pipeline) {
        return pipeline.operation().latePolicy().orElseThrow().allowed().orElse(0);
    }
}
