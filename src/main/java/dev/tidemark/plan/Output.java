package dev.tidemark.plan;

import static dev.tidemark.plan.ResultColumn.system;

import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a pipeline gives to those that read it.
 *
 * @param columns their columns, numbered from 0
 * @param key what makes a row the same row in two runs: a window's bounds and groups, or the {@code _seq} of the source
 *     events that it was made from
 * @param changes whether a later row can take the place of an earlier one
 * @param repeats whether one window can be given twice at one arrival index, so that the order of the two matters
 * @param hold how far a reader's watermark stays behind this pipeline's; may be {@link Micros#FOREVER}
 * @param lateness how long after the watermark a row may still come or change; empty if nothing has limited that yet
 * @param windows the windows that the rows stand for, if they do
 */
public record Output(
        List<ResultColumn> columns,
        List<ResultColumn> key,
        boolean changes,
        boolean repeats,
        long hold,
        OptionalLong lateness,
        @Nullable Windowing windows) {
    public Output {
        List<ResultColumn> given = columns;
        columns = IntStream.range(0, given.size())
                .mapToObj(i -> given.get(i).asRowColumn(i))
                .toList();
    }

    /** The rows of a pipeline that gives its own input's rows, with what it has added to them. */
    static Output ofRows(Pipeline pipeline, OptionalLong lateness) {
        Upstream upstream = pipeline.upstream();
        Output given = upstream == null ? null : upstream.output();
        return new Output(
                pipeline.row(),
                given == null ? system(Role.SOURCE_SEQ) : given.key(),
                pipeline.followsChanges(),
                given != null && given.repeats(),
                0,
                lateness,
                given == null ? null : given.windows());
    }

    public boolean areSessions() {
        return windows != null && windows.hasSessions();
    }
}
