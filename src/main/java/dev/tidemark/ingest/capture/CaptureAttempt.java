package dev.tidemark.ingest.capture;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.BadRowReport;
import dev.tidemark.ingest.Copier;
import dev.tidemark.ingest.RowParser;
import dev.tidemark.ingest.file.ColumnNames;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.model.Load;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.capture.CaptureSource;
import dev.tidemark.store.capture.CursorCapture;
import dev.tidemark.store.capture.SnapshotCapture;
import dev.tidemark.store.capture.Staging;
import dev.tidemark.store.catalog.Loads;
import dev.tidemark.store.input.Overlaps;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One capture: copies the source's rows to the staging table, parsing them as a load would, and stores the new ones.
 */
final class CaptureAttempt {

    private final Transaction transaction;
    private final Input input;
    private final Capture capture;
    private final CaptureSource source;
    private final ColumnNames names;
    private final String label;
    private final List<String> warnings = new ArrayList<>();

    CaptureAttempt(Transaction transaction, Input input, Capture capture, CaptureSource source, boolean isSecured) {
        this.transaction = transaction;
        this.input = input;
        this.capture = capture;
        this.source = source;
        names = new ColumnNames(
                source.fields().stream().map(CaptureSource.Field::name).toList());
        label = Words.printable(capture.label());
        if (isSecured) {
            warnings.add("row security applies to the " + label + ", so " + input.name()
                    + " gets only the rows that this role may see");
        }
    }

    Captured store(boolean full) {
        Column cursor = capture.cursor();
        if (cursor == null) {
            SnapshotCapture changes = new SnapshotCapture(transaction, (Dimension) input);
            stage("true", changes.filled(), ((Dimension) input).key().get(0));
            return record(changes.store());
        }
        CursorCapture additions = new CursorCapture(transaction, input, capture, full);
        stage(condition(cursor, additions.from()), List.of(), cursor);
        Captured captured = record(additions.store());
        if (captured.loadId() != null) {
            additions.mark(captured.loadId());
        }
        return captured;
    }

    private List<CaptureSource.Field> fieldsOf(Column column) {
        return names.find(input.fileColumns().get(column.position()).header(), RowParser.headers(input)).stream()
                .map(source.fields()::get)
                .toList();
    }

    /**
     * Builds the SQL condition that selects the source's rows from a cursor value on. The cursor must be a number or a
     * time in the source too: as text, "10" sorts before "9", and rows would be skipped.
     */
    private String condition(Column cursor, @Nullable Long from) {
        if (fieldsOf(cursor).size() != 1) {
            return "true"; // refused when the rows are read, together with any other column that is missing
        }
        CaptureSource.Field field = fieldsOf(cursor).get(0);
        if (cursor.type().isTime() ? !field.type().isTime() : !field.type().isNumber()) {
            throw TidemarkException.input(
                    "The cursor " + cursor.name() + " is declared as " + cursor.type() + ", but is " + field.sqlType()
                            + " in the " + label + ". Choose another, or convert it in a 'query'.");
        }
        return from == null ? field.isPresent() : field.atLeast(cursor.type(), from, input.zone());
    }

    private void stage(String condition, List<Column> filled, Column named) {
        Supplier<Rows> once = () -> {
            throw TidemarkException.input("The " + label + " has numbers or dates as text that can be read in two"
                    + " ways. Convert them in a 'query', or set 'decimal_mark' or 'date_order' under 'file'.");
        };
        FileSettings settings = input.file().or(new FileSettings(null, null, '.', null, null, List.of()));
        boolean isWhole = input.columns().stream()
                .allMatch(column -> filled.contains(column) || !fieldsOf(column).isEmpty());
        List<CaptureSource.Field> fields = isWhole
                ? input.columns().stream()
                        .flatMap(column -> fieldsOf(column).stream())
                        .distinct()
                        .toList()
                : source.fields();
        Rows rows = new SourceRows(source, fields);
        RowParser parser = new RowParser(input, "The " + label, settings, rows, once, filled);
        source.select(fields, condition);
        int place = fields.indexOf(fieldsOf(named).get(0));
        BadRowReport refusal = new BadRowReport(
                "The " + label,
                row -> named.name() + " " + Words.quote(Objects.toString(row.cell(place), "NULL")),
                "Mend the source, or leave these rows out with a 'query'.");
        Copier.copy(transaction, Staging.TABLE, input, rows, parser, refusal);
        warnings.addAll(parser.warnings());
    }

    private Captured record(long rows) {
        Load.Origin origin = new Load.Origin(capture.label(), null, "capture", "", null);
        Long loadId = rows == 0 ? null : new Loads(transaction).record(input, origin, rows, 0);
        if (loadId != null && input instanceof Dimension dimension) {
            warnings.addAll(Overlaps.within(transaction, dimension, loadId));
        }
        return new Captured(input.name(), capture.label(), rows, loadId, warnings);
    }
}
