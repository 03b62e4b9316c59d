package dev.tidemark.ingest;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.value.LocalTimes;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.expression.ComputedColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives parsed rows their computed columns, a batch at a time, and passes them on in order. */
final class ComputedRows {
    private static final int BATCH_ROWS = 10_000;
    private static final int BATCH_CHARACTERS = 4 << 20;

    /** A row with its values by column position, and what is wrong with it so far. */
    record Parsed(Row source, @Nullable Object[] values, List<String> faults) {}

    private final Input input;

    private final List<Column> required;
    private final List<ComputedColumn> computed;
    private final Consumer<Parsed> next;
    private final List<Parsed> batch = new ArrayList<>();
    private final Map<Column, LocalTimes> localTimes = new LinkedHashMap<>();
    private long characters;

    ComputedRows(Transaction transaction, Input input, Consumer<Parsed> next) {
        this.input = input;
        this.next = next;
        computed = input.computed().stream()
                .map(each -> new ComputedColumn(transaction, input, each))
                .toList();
        required = input.required();
    }

    void add(Parsed row) {
        batch.add(row);
        characters += row.values().length;
        for (Object cell : row.source().cells()) {
            characters += cell == null ? 1 : Long.BYTES + cell.toString().length();
        }
        if (batch.size() == BATCH_ROWS || characters > BATCH_CHARACTERS) {
            flush();
        }
    }

    void flush() {
        computed.forEach(this::fill);
        batch.forEach(next);
        batch.clear();
        characters = 0;
    }

    private void fill(ComputedColumn expression) {
        Column column = expression.column();
        LocalTimes times = localTimes.computeIfAbsent(column, first -> new LocalTimes());
        expression.fill(
                good(),
                Parsed::values,
                (row, reason) -> row.faults()
                        .add("column " + column.name() + " cannot be computed: "
                                + Words.printable(reason.replaceFirst(
                                        "Perhaps you need a different \"datestyle\".*",
                                        "Read such a text with to_date() or to_timestamp()."))),
                local -> times.instant(local, input.zone()));
        good().forEach(row -> check(row, column));
    }

    private List<Parsed> good() {
        return batch.stream().filter(row -> row.faults().isEmpty()).toList();
    }

    private void check(Parsed row, Column column) {
        Object value = row.values()[column.position()];
        if (value == null && required.contains(column)) {
            row.faults().add("column " + column.name() + " is computed as NULL, and it needs a value");
        } else if (value instanceof Long time && column.type().isTime() && !isStorable(column, time)) {
            row.faults().add("column " + column.name() + " is computed as a time outside the years 1 to 9999");
        }
    }

    private boolean isStorable(Column column, long time) {
        if (!Micros.isFinite(time)) {
            return input.isBound(column);
        }
        return column.type() == Type.DATE
                ? time > Micros.EARLIEST / Micros.DAY && time < Micros.LATEST / Micros.DAY - 1
                : time >= Micros.EARLIEST && time <= Micros.LATEST;
    }

    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        localTimes.forEach((column, times) -> times.warnings()
                .forEach(warning -> warnings.add(input.name() + ": column " + column.name() + " " + warning)));
        return warnings;
    }
}
