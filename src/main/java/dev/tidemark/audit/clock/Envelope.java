package dev.tidemark.audit.clock;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Fits the lower envelope of a source's lags. Delays in transit only ever add to a lag, so the least lags show the clock:
 * their level is its offset, their slope its drift, and a step in them a reset.
 *
 * <p>The rows are cut into blocks, each of which gives a {@link Floor}. The floors are split wherever two neighbours
 * differ by more than the rows' spread. A floor that is left alone is a stray, and each run of the others gets a line.
 */
public final class Envelope {
    private static final int FEWEST_ROWS = 6;
    private static final int ROWS_PER_BLOCK = 10;
    private static final int FEWEST_BLOCKS = 3;
    private static final int MOST_BLOCKS = 48;
    private static final int DELIVERIES_FOR_HIGH = 100;
    private static final int LAST_ROWS = 4;

    /** No working clock gains or loses more than this share of the time. */
    private static final double MOST_DRIFT = 0.05;

    private final LagSample sample;
    private final List<Floor> floors;
    private final long resolution;

    /** The slope between most neighbouring floors. */
    private final double trend;

    /** The least difference between neighbouring floors that is taken for a step. */
    private final double step;

    private Envelope(LagSample sample) {
        this.sample = sample;
        int size = sample.size();
        int blocks = size < FEWEST_BLOCKS * ROWS_PER_BLOCK ? 1 : Math.min(size / ROWS_PER_BLOCK, MOST_BLOCKS);
        floors = IntStream.range(0, blocks)
                .mapToObj(block -> Floor.of(sample, size * block / blocks, size * (block + 1) / blocks))
                .toList();
        resolution = sample.resolution();
        trend = Line.median(
                IntStream.range(1, blocks).boxed().flatMapToDouble(i -> Line.slope(floors.get(i - 1), floors.get(i))));
        double scatter = Line.median(IntStream.range(1, blocks).mapToDouble(this::jump));
        step = Math.max(Line.median(floors.stream().mapToDouble(Floor::spread)), 8 * scatter)
                + 2.0 * (double) resolution;
    }

    public static ClockEstimate estimate(LagSample sample) {
        return sample.size() < FEWEST_ROWS
                ? ClockEstimate.none(ClockEstimate.Verdict.TOO_FEW_ROWS)
                : new Envelope(sample).estimate();
    }

    private ClockEstimate estimate() {
        List<List<Floor>> runs = runs();
        if (runs.stream().mapToInt(List::size).sum() * 2 < floors.size()) {
            return ClockEstimate.none(isBulk(0) ? ClockEstimate.Verdict.LOADED_IN_BULK : ClockEstimate.Verdict.ERRATIC);
        }
        List<Stretch> stretches = new ArrayList<>();
        int from = 0;
        for (int i = 0; i + 1 < runs.size(); i++) {
            int to = firstAfterReset(from, runs.get(i), runs.get(i + 1));
            stretches.add(stretch(runs.get(i), from, to));
            from = to;
        }
        List<Floor> last = runs.get(runs.size() - 1);
        Stretch latest = stretch(last, from, sample.size());
        stretches.add(latest);
        if (isBulk(from)) {
            return ClockEstimate.none(ClockEstimate.Verdict.LOADED_IN_BULK);
        }
        if (stretches.stream()
                .anyMatch(stretch -> Math.abs(stretch.drift()) > MOST_DRIFT && stretch.wander() > stretch.jitter())) {
            return ClockEstimate.none(ClockEstimate.Verdict.ERRATIC);
        }
        long deliveries = sample.deliveries(from, sample.size());
        ClockEstimate.Verdict verdict = isUnsettled(last, latest)
                ? ClockEstimate.Verdict.UNSETTLED
                : deliveries < FEWEST_BLOCKS * ROWS_PER_BLOCK
                        ? ClockEstimate.Verdict.LOW
                        : deliveries < DELIVERIES_FOR_HIGH ? ClockEstimate.Verdict.MEDIUM : ClockEstimate.Verdict.HIGH;
        return new ClockEstimate(verdict, stretches);
    }

    private double jump(int floor) {
        Floor before = floors.get(floor - 1);
        return Math.abs((double) (floors.get(floor).lag()
                - new Line(before.arrival(), before.lag(), trend)
                        .at(floors.get(floor).arrival())));
    }

    /** The runs of floors that lie on one line each. */
    private List<List<Floor>> runs() {
        if (floors.size() == 1) {
            return List.of(floors);
        }
        List<List<Floor>> runs = new ArrayList<>();
        int from = 0;
        for (int to = 1; to <= floors.size(); to++) {
            if (to == floors.size() || jump(to) > step) {
                if (to - from > 1) {
                    append(runs, floors.subList(from, to));
                }
                from = to;
            }
        }
        return runs;
    }

    /** A run goes on after a stray or a long pause if one line fits both parts nearly as well as two do. */
    private void append(List<List<Floor>> runs, List<Floor> next) {
        if (!runs.isEmpty()) {
            List<Floor> last = runs.get(runs.size() - 1);
            List<Floor> both = Stream.concat(last.stream(), next.stream()).toList();
            if ((double) (worstMiss(both) - Math.max(worstMiss(last), worstMiss(next))) <= step / 2) {
                runs.set(runs.size() - 1, both);
                return;
            }
        }
        runs.add(next);
    }

    private static long worstMiss(List<Floor> run) {
        return Line.through(run).worstMiss(run);
    }

    /** The row at which to part two runs, so that the fewest rows are nearer to the other run's line. */
    private int firstAfterReset(int earliest, List<Floor> before, List<Floor> after) {
        Line old = Line.through(before);
        Line next = Line.through(after);
        int best = Math.max(earliest + 1, before.get(before.size() - 1).from());
        int lead = 0;
        for (int row = best; row < after.get(0).to(); row++) {
            lead += distance(old, row) <= distance(next, row) ? 1 : -1;
            if (lead > 0) {
                best = row + 1;
                lead = 0;
            }
        }
        return best;
    }

    private long distance(Line line, int row) {
        return Math.abs(sample.lag(row) - line.at(sample.arrival(row)));
    }

    private Stretch stretch(List<Floor> run, int from, int to) {
        Line line = Line.through(run);
        long[] above = IntStream.range(from, to)
                .mapToLong(row -> Math.max(0, sample.lag(row) - line.at(sample.arrival(row))))
                .sorted()
                .toArray();
        long first = sample.arrival(from);
        long last = sample.arrival(to - 1);
        // A single floor has no others to be checked against.
        long margin = Math.max(resolution, line.margin(run) * (run.size() == 1 ? 2 : 1));
        return new Stretch(
                first,
                last,
                line.at(first),
                line.at(last),
                0 - line.slope(),
                above[(above.length - 1) * 9 / 10],
                margin);
    }

    /** Whether the rows from one on came in a few deliveries, or in far less time than their event times cover. */
    private boolean isBulk(int from) {
        long[] times = IntStream.range(from, sample.size())
                .mapToLong(row -> sample.arrival(row) - sample.lag(row))
                .sorted()
                .toArray();
        return sample.deliveries(from, sample.size()) < FEWEST_ROWS
                || times[times.length * 3 / 4] - times[times.length / 4]
                        > 2 * (sample.arrival(sample.size() - 1) - sample.arrival(from));
    }

    private boolean isUnsettled(List<Floor> run, Stretch latest) {
        Line line = Line.through(run);
        return run.get(run.size() - 1).to() < sample.size()
                || IntStream.range(sample.size() - LAST_ROWS, sample.size())
                        .allMatch(row -> (double) distance(line, row) > step + 2.0 * (double) latest.jitter());
    }
}
