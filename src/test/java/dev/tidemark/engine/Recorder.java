package dev.tidemark.engine;

import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Windowing;
import dev.tidemark.reference.Tables;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Writes down what the engine reports, in the reference's terms. */
record Recorder(Pipeline pipeline, Tables tables) implements Results {
    Recorder(Pipeline pipeline) {
        this(pipeline, new Tables());
    }

    @Override
    public void traced(Event event) {
        tables.trace()
                .add(new Tables.Trace(
                        event.index(),
                        time(event.time()),
                        time(event.watermarkBefore()),
                        time(event.watermarkAfter()),
                        Words.of(event.outcome())));
        if (event.change().removed() != null) {
            tables.replacements()
                    .add(new Tables.Replacement(
                            event.index(), event.change().removed().index()));
        }
        if (event.isEnriched()) {
            List<Object> found = pipeline.lookups().stream()
                    .flatMap(lookup -> Stream.of(lookup.select().get(0).ours(), lookup.version()))
                    .map(event::get)
                    .toList();
            tables.enriched().add(new Tables.Enriched(event.index(), found));
        }
    }

    @Override
    public void rejected(Event event, Outcome reason, Span window) {
        tables.rejects().add(new Tables.Reject(event.index(), Words.of(reason), bounds(window)));
    }

    @Override
    public void missed(int lookup) {}

    @Override
    public void published(Span window, Key group, int revision, Object[] values, Object[] previous, Cause cause) {
        tables.publications()
                .add(new Tables.Publication(
                        cause.index(),
                        bounds(window),
                        group(group),
                        revision,
                        values(values),
                        values(previous),
                        Words.of(cause.trigger()),
                        time(cause.watermark()),
                        index(cause.event())));
    }

    @Override
    public void window(Span window, Key group, int revision, Object[] values, WindowStatus status) {
        Integer published = revision == NONE ? null : revision;
        tables.windows()
                .add(new Tables.Window(bounds(window), group(group), values(values), Words.of(status), published));
    }

    @Override
    public void matched(Event left, Event right, MatchStatus status, long decidedIndex) {
        tables.matches().add(new Tables.Match(index(left), index(right), Words.of(status), number(decidedIndex)));
    }

    @Override
    public void ordered(Event event, long position, long releasedIndex) {
        tables.ordered().add(new Tables.Ordered(event.index(), number(position), number(releasedIndex)));
    }

    @Override
    public void spanned(Span span, Object[] values) {
        List<Object> shown = Stream.concat(
                        ((Dimension) pipeline.from()).content().stream(), pipeline.computed().stream())
                .map(column -> values[column.position()])
                .toList();
        tables.timeline().add(new Tables.Period(time(span.start()), time(span.end()), shown));
    }

    private List<Object> group(Key key) {
        RowReader in = new RowReader(key.fields(), 0);
        return ((Windowing) pipeline.operation())
                .groupBy().stream()
                        .map(column -> Tables.plain(in.read(column.type())))
                        .toList();
    }

    private static List<Object> values(Object[] values) {
        return values == null
                ? null
                : Stream.of(values)
                        .map(value -> Tables.plain(value instanceof Object[] list ? Arrays.asList(list) : value))
                        .toList();
    }

    private static Tables.Bounds bounds(Span span) {
        return span == null || span.equals(Span.ALL_TIME) ? null : new Tables.Bounds(span.start(), span.end());
    }

    private static Long time(long micros) {
        return Micros.isFinite(micros) ? micros : null;
    }

    private static Long index(Event event) {
        return event == null ? null : event.index();
    }

    private static Long number(long number) {
        return number == NONE ? null : number;
    }
}
