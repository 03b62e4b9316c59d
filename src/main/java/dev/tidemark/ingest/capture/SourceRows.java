package dev.tidemark.ingest.capture;

import dev.tidemark.definition.Type;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.ingest.value.TypedCell;
import dev.tidemark.store.capture.CaptureSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Presents the result of a capture source's query as {@link Rows}. Closing it leaves the source open. */
public final class SourceRows implements Rows {
    private final CaptureSource source;
    private final List<String> names;
    private final List<Type> types;
    private long number;

    public SourceRows(CaptureSource source, List<CaptureSource.Field> fields) {
        this.source = source;
        names = fields.stream().map(CaptureSource.Field::name).toList();
        types = fields.stream().map(CaptureSource.Field::type).toList();
    }

    @Override
    public @Nullable Row next() {
        @Nullable String[] texts = source.next();
        if (texts == null) {
            return null;
        }
        @Nullable Object[] cells = new Object[texts.length];
        for (int i = 0; i < texts.length; i++) {
            String text = texts[i];
            cells[i] = text == null ? null : cell(types.get(i), text);
        }
        return new Row(++number, names, cells, null);
    }

    private static Object cell(Type type, String text) {
        return switch (type) {
            case TEXT -> text;
            case INTEGER, DECIMAL -> TypedCell.number(text);
            case BOOLEAN -> TypedCell.bool(text.equals("true"));
            case TIMESTAMP, DATE -> TypedCell.time(text);
            case JSON -> TypedCell.json(text);
        };
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public Dialect dialect() {
        return Dialect.TYPED;
    }

    @Override
    public void close() {}
}
