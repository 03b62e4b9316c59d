package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Selected;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a timeline: joins each key's history in one dimension to the histories of the dimensions that it looks up. A
 * new span starts wherever a value changes, and adjacent spans with equal values are merged.
 *
 * <p>For example, if a shop is in region A from January to June, and A's manager changes in March, the shop gets two
 * spans: January to March, and March to June.
 */
public final class TimelineBuilder {

    private final Pipeline pipeline;
    private final Results results;
    private final List<Column> own;
    private final List<Column> shown;
    private final List<HistoryCache<CorrectedHistory>> dimensions = new ArrayList<>();
    private final RowWriter scratch = RowWriter.canonical();

    /** The values under construction, by column position. */
    private final @Nullable Object[] row;

    private record Open(Span span, Key content, @Nullable Object[] values) {}

    private @Nullable Open open;

    private TimelineBuilder(Pipeline pipeline, Dimension from, DimensionRows rows, Scratch room, Results results) {
        this.pipeline = pipeline;
        this.results = results;
        own = Stream.concat(from.columns().stream(), Stream.of(from.arrivedAt()))
                .toList();
        shown = Stream.concat(from.content().stream(), pipeline.computed().stream())
                .toList();
        row = new Object[own.size() + pipeline.added().size()];
        for (Lookup lookup : pipeline.lookups()) {
            dimensions.add(new HistoryCache<>(
                    VersionIndex.selectedBy(pipeline.plan(), lookup, rows, room), CorrectedHistory::new, room));
        }
    }

    /** Reports every span of a pipeline whose {@code from} is a dimension. */
    public static void build(Pipeline pipeline, DimensionRows rows, Scratch room, Results results) {
        build(pipeline, rows, rows, room, results);
    }

    /**
     * Reports the spans of only the keys in {@code own}, which supplies the rows of the {@code from} dimension. The
     * dimensions that are looked up are read from {@code rows}.
     */
    public static void build(Pipeline pipeline, DimensionRows own, DimensionRows rows, Scratch room, Results results) {
        Dimension from = (Dimension) pipeline.from();
        TimelineBuilder timeline = new TimelineBuilder(pipeline, from, rows, room, results);
        VersionIndex versions = new VersionIndex(pipeline.plan(), from, timeline.own, own, room);
        versions.forEachKey(key -> {
            new CorrectedHistory(versions.of(key), versions.precedence()).split(Span.ALL_TIME, (span, version) -> {
                if (version != null) {
                    timeline.fill(timeline.own, version);
                    timeline.join(span, 0);
                }
            });
            timeline.close();
        });
    }

    private void fill(List<Column> columns, @Nullable Version version) {
        RowReader fields = new RowReader(version == null ? RowWriter.nulls(columns.size()) : version.fields(), 0);
        columns.forEach(column -> row[column.position()] = fields.read(column.type()));
    }

    private void join(Span span, int number) {
        if (number == dimensions.size()) {
            extend(span);
            return;
        }
        CorrectedHistory history =
                dimensions.get(number).of(key(pipeline.lookups().get(number).match()));
        if (history == null) {
            select(span, number, null);
        } else {
            history.split(span, (part, version) -> select(part, number, version));
        }
    }

    private void select(Span span, int number, @Nullable Version version) {
        Lookup lookup = pipeline.lookups().get(number);
        fill(lookup.select().stream().map(Selected::ours).toList(), version);
        if (version == null) {
            results.missed(number);
        }
        if (version != null || !lookup.required()) {
            join(span, number + 1);
        }
    }

    private void extend(Span span) {
        Key content = key(shown);
        if (open != null && open.span().end() == span.start() && open.content().equals(content)) {
            open = new Open(new Span(open.span().start(), span.end()), content, open.values());
        } else {
            close();
            open = new Open(span, content, row.clone());
        }
    }

    private void close() {
        if (open != null) {
            results.spanned(open.span(), open.values());
            open = null;
        }
    }

    private Key key(List<Column> columns) {
        scratch.clear();
        columns.forEach(column -> scratch.write(column.type(), row[column.position()]));
        return new Key(scratch.toBytes());
    }
}
