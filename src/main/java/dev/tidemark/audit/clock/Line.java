package dev.tidemark.audit.clock;

import java.util.List;
import java.util.stream.DoubleStream;

/**
 * The least lag as a straight line over arrival time.
 *
 * @param lag its value at {@code origin}
 */
record Line(long origin, long lag, double slope) {
    /**
     * Fits the median of the slopes between all pairs (Theil-Sen), which a few stray floors cannot bend. A slope that
     * chance could give is taken for none.
     */
    static Line through(List<Floor> floors) {
        DoubleStream.Builder slopes = DoubleStream.builder();
        for (int i = 0; i < floors.size(); i++) {
            for (Floor later : floors.subList(i + 1, floors.size())) {
                slope(floors.get(i), later).forEach(slopes);
            }
        }
        Line sloped = through(floors, floors.size() < 3 ? 0 : median(slopes.build()));
        long rise = sloped.at(floors.get(floors.size() - 1).arrival())
                - sloped.at(floors.get(0).arrival());
        return Math.abs(rise) > sloped.margin(floors) ? sloped : through(floors, 0);
    }

    private static Line through(List<Floor> floors, double slope) {
        Line first = new Line(floors.get(0).arrival(), floors.get(0).lag(), slope);
        return new Line(
                first.origin, first.lag + Math.round(median(floors.stream().mapToDouble(first::miss))), slope);
    }

    /** The slope between two floors, unless they arrived at one time. */
    static DoubleStream slope(Floor one, Floor later) {
        return one.arrival() == later.arrival()
                ? DoubleStream.empty()
                : DoubleStream.of((double) (later.lag() - one.lag()) / (double) (later.arrival() - one.arrival()));
    }

    /** The lower of two middle values, and 0 of none. */
    static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? 0 : sorted[(sorted.length - 1) / 2];
    }

    long at(long arrival) {
        return lag + Math.round(slope * (double) (arrival - origin));
    }

    private long miss(Floor floor) {
        return floor.lag() - at(floor.arrival());
    }

    long worstMiss(List<Floor> floors) {
        return floors.stream().mapToLong(floor -> Math.abs(miss(floor))).max().orElseThrow();
    }

    /** How far the true envelope may lie from the line, going by how thin the floors' blocks are and how they scatter. */
    long margin(List<Floor> floors) {
        return Math.round(median(floors.stream().mapToDouble(Floor::depth))
                + 2 * median(floors.stream().mapToDouble(floor -> Math.abs(miss(floor)))));
    }
}
