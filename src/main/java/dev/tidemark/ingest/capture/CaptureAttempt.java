package dev.tidemark.ingest.capture;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Changes;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.BadRowReport;
import dev.tidemark.ingest.Copier;
import dev.tidemark.ingest.RowParser;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.model.Load;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.capture.CaptureSource;
import dev.tidemark.store.capture.CursorCapture;
import dev.tidemark.store.capture.ErasedRows;
import dev.tidemark.store.capture.Findings;
import dev.tidemark.store.capture.FullCaptures;
import dev.tidemark.store.capture.SnapshotCapture;
import dev.tidemark.store.capture.Staging;
import dev.tidemark.store.capture.StaleRows;
import dev.tidemark.store.catalog.Loads;
import dev.tidemark.store.input.VersionWarnings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
    private final List<String> names;
    private final String label;
    private final @Nullable CursorCapture byCursor;
    private final @Nullable Changes changes;
    private final boolean isFull;
    private final boolean confirmsDeletions;
    private final List<String> warnings = new ArrayList<>();

    CaptureAttempt(
            Transaction transaction,
            Input input,
            Capture capture,
            CaptureSource source,
            boolean isSecured,
            Capturer.Mode mode) {
        this.transaction = transaction;
        this.input = input;
        this.capture = capture;
        this.source = source;
        names = source.fields().stream().map(CaptureSource.Field::name).toList();
        label = Words.printable(capture.label());
        confirmsDeletions = mode.confirmsDeletions();
        boolean isDue = mode.full() || FullCaptures.isDue(transaction, input, capture.fullEvery());
        byCursor = capture.cursor() == null ? null : new CursorCapture(transaction, input, capture, isDue);
        // A new source or cursor is read whole anyway, and what the last comparison found says nothing about it.
        isFull = isDue || (byCursor != null && byCursor.from() == null && capture.fullEvery() != Micros.FOREVER);
        changes = input instanceof EventStream stream ? stream.changes() : null;
        if (capture.databaseVariable() == null) {
            source.pipelineRead().ifPresent(pipeline -> warnings.add(Captured.aRunBehind(input, pipeline)));
        }
        if (isSecured) {
            warnings.add("row security applies to the " + label + ", so " + input.name()
                    + " gets only the rows that this role may see");
        }
    }

    /** Copies the source's rows to the staging table. */
    void read() {
        Column cursor = capture.cursor();
        if (byCursor == null || cursor == null) {
            stage("true", snapshot().filled(), input.required().get(0));
        } else {
            stage(condition(cursor, byCursor.from()), deletedFlag().stream().toList(), cursor);
        }
        long ofErased = new ErasedRows(transaction, input, byCursor).mask();
        if (ofErased > 0) {
            warnings.add("the " + label + " still has " + Words.count(ofErased, "row")
                    + " of erased subjects, whose values were not captured. Remove them there too.");
        }
    }

    /** Copies the source's rows of some subjects to the staging table, and perhaps others too. */
    void readSubjects(Column subject, Collection<String> values) {
        List<CaptureSource.Field> fields = fieldsOf(subject);
        boolean isPlain = fields.size() == 1
                && input.fileColumns().get(subject.position()).isCell()
                && fields.get(0).type() == subject.type();
        stage(
                isPlain ? fields.get(0).isAmong(values) : "true",
                byCursor == null ? snapshot().filled() : deletedFlag().stream().toList(),
                subject);
    }

    private Optional<Column> deletedFlag() {
        return Optional.ofNullable(changes).map(Changes::deleted);
    }

    private SnapshotCapture snapshot() {
        return new SnapshotCapture(transaction, (Dimension) input);
    }

    /** Stores what the input should have of the staged rows, as one load. */
    Captured store() {
        if (isFull) {
            FullCaptures.record(transaction, input);
        }
        Review review = new Review(input, capture, isFull, warnings::add);
        if (byCursor != null && changes == null && !(isFull && input instanceof Dimension)) {
            Captured.Differences unseen = isFull
                    ? review.ofUnchangingStream(
                            StaleRows.of(transaction, (EventStream) input, requireNonNull(capture.cursor())))
                    : Captured.Differences.NONE;
            return record(byCursor.store(), unseen);
        }
        Findings findings = byCursor == null ? snapshot().compare() : byCursor.compare(isFull);
        Captured.Differences differences = review.of(findings, confirmsDeletions);

        return record(
                findings.store(
                        review.kindsToStore(),
                        deletedFlag().filter(flag -> fieldsOf(flag).isEmpty() && !isComputed(flag))),
                differences);
    }

    private boolean isComputed(Column column) {
        return input.fileColumns().get(column.position()).compute() != null;
    }

    private List<CaptureSource.Field> fieldsOf(Column column) {
        return RowParser.cellsOf(input, column, names).stream()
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
        if (from == null) {
            return changes != null || (isFull && capture.mirror()) ? "true" : field.isPresent();
        }
        // A column such as updated_at is often NULL until a row's first edit.
        return field.atLeast(cursor.type(), from, input.zone())
                + (changes == null ? "" : " or not " + field.isPresent());
    }

    private void stage(String condition, List<Column> filled, Column named) {
        Supplier<Rows> once = () -> {
            throw TidemarkException.input("The " + label + " has numbers or dates as text that can be read in two"
                    + " ways. Convert them in a 'query', or set 'decimal_mark' or 'date_order' under 'file'.");
        };
        FileSettings settings = input.file().or(FileSettings.of(null, '.'));

        List<CaptureSource.Field> fields = RowParser.cellsRead(input, "The " + label, names, filled).stream()
                .map(source.fields()::get)
                .toList();
        Rows rows = new SourceRows(source, fields);
        RowParser parser = new RowParser(input, "The " + label, settings, rows, once, filled);
        source.select(fields, condition);
        CaptureSource.Field shown = fieldsOf(named).stream().findFirst().orElse(fields.get(0));
        int place = fields.indexOf(shown);
        BadRowReport refusal = new BadRowReport(
                "The " + label,
                row -> (isComputed(named) ? shown.name() : named.name()) + " "
                        + Words.quote(Objects.toString(row.cell(place), "NULL")),
                "Mend the source, or leave these rows out with a 'query'.");
        Copier copier = new Copier(transaction, input, parser, refusal);
        copier.copy(rows, Staging.TABLE);
        warnings.addAll(copier.warnings());
        Staging.end(transaction);
    }

    private Captured record(long rows, Captured.Differences differences) {
        Load.Origin origin = new Load.Origin(capture.label(), null, "capture", "", null);
        Long loadId = rows == 0 ? null : new Loads(transaction).record(input, origin, rows, 0);
        if (loadId != null && byCursor != null) {
            byCursor.mark(loadId);
        }
        if (loadId != null && input instanceof Dimension dimension) {
            warnings.addAll(VersionWarnings.of(transaction, dimension, loadId));
        }
        return new Captured(input.name(), capture.label(), rows, loadId, differences, warnings);
    }
}
