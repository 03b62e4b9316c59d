package dev.tidemark.plan;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline that another one reads, as its reader sees it.
 *
 * @param time the column that gives a row its event time, if the reader names one
 * @param lag how far the reader's watermark is behind that of the chain's first pipeline; {@link Micros#FOREVER} if it
 *     stays unset
 * @param idLifetime how long after a window's end it can still be given again; {@link Micros#FOREVER} for other rows
 * @param sources the stored inputs that the upstream reads, directly or through other pipelines
 */
public record Upstream(
        String name, Output output, @Nullable Column time, long lag, long idLifetime, List<Input> sources) {
    public static Upstream of(Pipeline read, @Nullable Column time, long delay) {
        Output output = read.output().orElseThrow();
        long before = read.upstream() == null ? 0 : read.upstream().lag();
        long lag = before == Micros.FOREVER ? before : Micros.plus(before + delay, output.hold());
        return new Upstream(
                read.name(),
                output,
                time,
                lag,
                read.windowing().isPresent() ? output.lateness().orElseThrow() : Micros.FOREVER,
                read.sources());
    }

    /** The shortest {@code late.allowed} under which the reader refuses nothing; empty if that cannot be known. */
    public OptionalLong lateness() {
        return time != null && output.lateness().isPresent() ? OptionalLong.of(Micros.FOREVER) : output.lateness();
    }
}
