package dev.tidemark.ingest;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.value.Ambiguity;
import dev.tidemark.ingest.value.BadCell;
import dev.tidemark.ingest.value.Dates;
import dev.tidemark.ingest.value.Numbers;
import dev.tidemark.ingest.value.Quantities;
import dev.tidemark.ingest.value.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads a file a second time to settle an {@link Ambiguity}. For example, if row 1 has the date {@code 03/04/2026}, the
 * scan reads on until that column has a value such as {@code 25/04/2026}, which shows that the day comes first. It
 * remembers the evidence that it finds for other columns on the way.
 */
final class ConventionScan {
    private final Input input;
    private final Supplier<Rows> reopen;
    private final Map<Column, Ambiguity.Side> evidence = new HashMap<>();
    private boolean complete;

    ConventionScan(Input input, Supplier<Rows> reopen) {
        this.input = input;
        this.reopen = reopen;
    }

    static Ambiguity ambiguity(Column column) {
        return column.type().isTime() ? Ambiguity.DATE_ORDER : Ambiguity.DECIMAL_MARK;
    }

    /**
     * Returns the side that the column's own values show. If they show none, returns the side on which the file's other
     * columns with the same ambiguity agree, if they do.
     */
    Optional<Ambiguity.Side> answer(Column column) {
        if (!complete && !evidence.containsKey(column)) {
            search(column);
        }
        if (evidence.containsKey(column)) {
            return Optional.of(evidence.get(column));
        }
        List<Ambiguity.Side> others = evidence.entrySet().stream()
                .filter(other -> ambiguity(other.getKey()) == ambiguity(column))
                .map(Map.Entry::getValue)
                .distinct()
                .toList();
        return others.size() == 1 ? Optional.of(others.get(0)) : Optional.empty();
    }

    private void search(Column wanted) {
        List<Column> columns = input.fileColumns().stream()
                .filter(column -> column.format() == null)
                .map(FileColumn::column)
                .filter(column -> column.type().isTime() || column.type().isNumber())
                .toList();
        BindingCache bindings = new BindingCache(input);
        try (Rows rows = reopen.get()) {
            NestedCells cells = new NestedCells(rows.dialect());
            while (!evidence.containsKey(wanted)) {
                Row row = rows.next();
                if (row == null) {
                    complete = true;
                    return;
                }
                Binding binding = bindings.of(row.names());
                for (Column column : row.fault() == null ? columns : List.<Column>of()) {
                    if (!evidence.containsKey(column)) {
                        Stream.of(binding.places(column.position())).forEach(place -> note(column, cells, row, place));
                    }
                }
            }
        }
    }

    private void note(Column column, NestedCells cells, Row row, Binding.Place place) {
        try {
            if (cells.at(row, place) instanceof String text) {
                String plain = Spelling.plain(text);
                boolean hasUnit = input.fileColumns().get(column.position()).units() != null;
                note(column, hasUnit ? Quantities.ofCell(plain).rest() : plain);
            }
        } catch (BadCell notJson) {
            return; // it is no evidence, and will be reported when its row is parsed
        }
    }

    private void note(Column column, String plain) {
        Ambiguity.Side side = (column.type().isTime() ? Dates.read(plain) : Numbers.read(plain)).evidence();
        if (side != null) {
            evidence.put(column, side);
        }
    }
}
