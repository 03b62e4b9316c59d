package dev.tidemark.engine.feed;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Column;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Provenance;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the row that a pipeline gives for an event, a pair or a window. One thread may use it at a time. */
public final class FeedRows {
    private final @Nullable Column id;
    private final List<Column> own;
    private final List<Column> selected;
    private final List<ResultColumn> columns;
    private final int groups;
    private final RowWriter fields = RowWriter.exact(256);
    private final RowWriter key = RowWriter.canonical();

    public FeedRows(Pipeline pipeline) {
        id = pipeline.changes() == null ? null : pipeline.changes().id();
        own = pipeline.row().stream().map(ResultColumn::column).toList();
        selected = pipeline.plan().columns(Relation.MATCHES, List.of(Role.PARTNER)).stream()
                .map(ResultColumn::column)
                .toList();
        columns = pipeline.output().orElseThrow().columns();
        groups = pipeline.windowing()
                .map(windowing -> windowing.groupBy().size())
                .orElse(0);
    }

    public FeedRow of(Event event) {
        fields.clear();
        write(event, own);
        Provenance provenance = event.provenance();
        if (provenance == null) {
            Key ownId = id == null ? null : event.key(List.of(id), key);
            provenance = new Provenance(
                    ownId == null || ownId.holdsNull() ? null : ownId.fields(), /* deleted= */ false, event.seq(), 0);
        }
        return new FeedRow(event.time(), provenance, fields.toBytes());
    }

    FeedRow ofPair(@Nullable Event left, @Nullable Event right) {
        fields.clear();
        write(left, own);
        write(right, selected);
        Provenance provenance = new Provenance(
                null, /* deleted= */ false, left == null ? 0 : left.seq(), right == null ? 0 : right.seq());
        return new FeedRow(requireNonNull(left == null ? right : left).time(), provenance, fields.toBytes());
    }

    /** A retraction has no values. */
    FeedRow ofWindow(Span window, Key group, @Nullable Object @Nullable [] values) {
        fields.clear().writeTime(window.start());
        fields.writeTime(window.end());
        fields.put(group.fields(), 0, RowReader.offsetOf(group.fields(), 0, groups));
        Provenance provenance = new Provenance(fields.toBytes(), values == null, 0, 0);
        for (int first = 2 + groups, i = first; i < columns.size(); i++) {
            fields.write(columns.get(i).type(), values == null ? null : values[i - first]);
        }
        return new FeedRow(window.end() - 1, provenance, fields.toBytes());
    }

    private void write(@Nullable Event event, List<Column> wanted) {
        for (int i = 0; i < wanted.size(); i++) {
            if (event == null) {
                fields.writeNull();
            } else {
                event.write(wanted.get(i), fields);
            }
        }
    }
}
