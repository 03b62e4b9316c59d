package dev.tidemark.server;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.Predicate;

/**
 * The control law: how many writers all inputs together may keep busy, on average, and how many of them one input gets.
 * Times are seconds on the caller's clock.
 *
 * <p>The utilisation target is the budget's ceiling: 0.7 of four writers is 2.8. The latency target moves the budget
 * below that. It is cut while appends are slow, and grows back faster the further they are under the target.
 */
final class WriterBudget {
    /** The time between two calls of {@link #adjust}. */
    static final double INTERVAL = 0.25;

    /** Utilisation and latency are measured over this time. */
    private static final double WINDOW = 5;

    /**
     * At this budget an input's appends already run one at a time. A lower one would refuse more of them, and make none
     * faster.
     */
    private static final double FLOOR = 0.95;

    /** Appends overlap if more writers than this are busy. If they do not, their latency is not due to the load. */
    private static final double OVERLAP = 1.05;

    /** The share of the latency target to aim at. The rest is for time that only the sender sees. */
    private static final double AIM = 0.85;

    private static final double CUT = 0.85;
    private static final double FASTEST_GROWTH = 0.15;

    /** The load has fallen once all the batches offered would fit in this share of the ceiling. */
    private static final double LIGHT_LOAD = 0.5;

    /** The growth after the load has fallen. It needs only {@link #CALM} seconds of quick appends. */
    private static final double RECOVERY = 1.5;

    private static final double CALM = 1;

    private static final double LEAST_PATIENCE = 0.1;
    private static final double MOST_PATIENCE = 0.75;

    /** A slow batch's time, relative to the mean. */
    private static final double SLOW_BATCH = 2;

    private record Sample(double arrived, double committed) {}

    private final double ceiling;
    private final double aim;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private final double[] busyByInterval = new double[(int) (WINDOW / INTERVAL)];
    private int newest;
    private int offeredInInterval;
    private int acknowledgedInInterval;

    /** The writers that it would take to accept every batch, as a moving average. */
    private double demand;

    private double writers;
    private double lastCut = Double.NEGATIVE_INFINITY;

    WriterBudget(LoadTargets targets) {
        ceiling = AppendLimiter.WRITERS * requireNonNullElse(targets.utilisation(), 1.0);
        aim = AIM * targets.p99Seconds();
        writers = ceiling;
    }

    void offered() {
        offeredInInterval++;
    }

    void acknowledged(double arrived, double committed) {
        acknowledgedInInterval++;
        samples.add(new Sample(arrived, committed));
    }

    /** Ends an interval in which appends worked for {@code busySeconds} together. */
    void adjust(double now, double busySeconds) {
        newest = (newest + 1) % busyByInterval.length;
        busyByInterval[newest] = busySeconds;
        samples.removeIf(sample -> sample.committed() < now - WINDOW);
        double busy = busySeconds / INTERVAL;
        demand = (demand + busy * Math.max(1, (double) offeredInInterval / Math.max(1, acknowledgedInInterval))) / 2;
        offeredInInterval = 0;
        acknowledgedInInterval = 0;

        double p99 = p99();
        if (demand < LIGHT_LOAD * ceiling && p99Of(sample -> sample.committed() >= now - CALM) <= aim) {
            writers = Math.min(ceiling, writers * RECOVERY);
        } else if (p99 <= aim) {
            writers = Math.min(ceiling, writers * (1 + FASTEST_GROWTH * (1 - p99 / aim)));
        } else if (busy > OVERLAP && isStillSlow(now)) {
            writers = Math.max(Math.min(FLOOR, ceiling), writers * CUT);
            lastCut = now;
        }
    }

    /** Appends that arrived before the last cut cannot show its effect. Leaving them out makes a stall cost one cut. */
    private boolean isStillSlow(double now) {
        return p99Of(sample -> sample.arrived() >= lastCut && sample.committed() >= now - INTERVAL) > aim;
    }

    private double p99Of(Predicate<Sample> wanted) {
        double[] sorted = samples.stream()
                .filter(wanted)
                .mapToDouble(sample -> sample.committed() - sample.arrived())
                .sorted()
                .toArray();
        return sorted.length == 0 ? 0 : sorted[sorted.length - 1 - sorted.length / 100];
    }

    /**
     * How long a batch may wait for a writer, if its input's batches take {@code meanSeconds} to write. It is what a
     * slow batch would leave of the latency target, within bounds. Infinite if there is no such target.
     */
    double patience(double meanSeconds) {
        return Math.max(LEAST_PATIENCE * aim, Math.min(MOST_PATIENCE * aim, aim - SLOW_BATCH * meanSeconds));
    }

    /**
     * The max-min fair limit, which is the same for every input. Inputs that want less get what they want, and the
     * others divide the rest. With a budget of 2.8 and demands of 0.2, 5 and 9 writers, it is 1.3.
     */
    double fairShare(double[] demands) {
        double[] sorted = Arrays.stream(demands).sorted().toArray();
        double left = writers;
        int sharing = Math.max(1, sorted.length);
        for (int i = 0; sharing > 1 && sorted[i] < left / sharing; i++) {
            left -= sorted[i];
            sharing--;
        }
        return left / sharing;
    }

    double writers() {
        return writers;
    }

    double utilisation() {
        return Arrays.stream(busyByInterval).sum() / WINDOW / AppendLimiter.WRITERS;
    }

    /** Zero if nothing was acknowledged within the window. */
    double p99() {
        return p99Of(sample -> true);
    }
}
