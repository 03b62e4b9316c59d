package dev.tidemark.ingest;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.value.Ambiguity;
import dev.tidemark.ingest.value.BadCell;
import dev.tidemark.ingest.value.CellParser;
import dev.tidemark.ingest.value.Convention;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.ingest.value.TypedCell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one source's rows as values of an input's columns. */
public final class RowParser {
    private final Input input;
    private final String source;
    private final Column[] columns;

    /** The positions of the columns whose values come from the source. */
    private int[] read;

    private final boolean[] required;
    private final boolean[] seen;
    private final CellParser[] parsers;
    private final List<Convention> conventions = new ArrayList<>();
    private final BindingCache bindings;
    private final NestedCells cells;
    private final Collection<Column> optional;
    private final @Nullable Object[] values;
    private final List<String> faults = new ArrayList<>();
    private boolean anyRow;

    /**
     * Prepares to parse a source, and refuses one whose header lacks a column.
     *
     * @param reopen opens the source again, to scan it for evidence when a date or a number is ambiguous
     * @param optional the columns that the caller will fill, where the source lacks them or has NULL
     */
    public RowParser(
            Input input,
            String source,
            FileSettings settings,
            Rows rows,
            Supplier<Rows> reopen,
            Collection<Column> optional) {
        this.input = input;
        this.source = source;
        this.optional = optional;
        columns = input.columns().toArray(Column[]::new);
        read = input.fileColumns().stream()
                .filter(column -> column.compute() == null)
                .mapToInt(column -> column.column().position())
                .toArray();
        required = new boolean[columns.length];
        seen = new boolean[columns.length];
        parsers = new CellParser[columns.length];
        values = new Object[columns.length];
        bindings = new BindingCache(input);
        cells = new NestedCells(rows.dialect());
        if (rows.dialect() != Dialect.JSON) {
            bindings.of(rows.names()).require(source, optional);
        }
        ConventionScan scan = new ConventionScan(input, reopen);
        List<Column> neverNull = input.required();
        for (FileColumn declared : input.fileColumns()) {
            Column column = declared.column();
            Convention convention =
                    new Convention(ConventionScan.ambiguity(column), settings, () -> scan.answer(column));
            conventions.add(convention);
            required[column.position()] = neverNull.contains(column) && !optional.contains(column);
            parsers[column.position()] = new CellParser(input, declared, rows.dialect(), settings.nulls(), convention);
        }
    }

    /** The header names under which the input's columns are expected in a source. */
    public static List<String> headers(Input input) {
        return Binding.headers(input, List.of());
    }

    /** The positions, among a source's names, of the cells that a column is read from. */
    public static List<Integer> cellsOf(Input input, Column column, List<String> names) {
        return new Binding(input, names).cells(column).toList();
    }

    /** The same for all the columns. It refuses a source that lacks one which is not optional. */
    public static List<Integer> cellsRead(Input input, String source, List<String> names, Collection<Column> optional) {
        Binding binding = new Binding(input, names);
        binding.require(source, optional);
        return input.columns().stream().flatMap(binding::cells).distinct().toList();
    }

    /** Gives a column one value in every row, whatever the source has. */
    void fix(Column column, Object value) {
        read = Arrays.stream(read)
                .filter(position -> position != column.position())
                .toArray();
        values[column.position()] = value;
    }

    /**
     * Parses a row, and returns whether it is good. {@link #values} and {@link #faults} are valid until the next call.
     * Computed columns are left NULL.
     */
    public boolean parse(Row row) {
        faults.clear();
        Binding binding = bindings.of(row.names());
        String fault = row.fault() != null ? row.fault() : binding.clash();
        if (fault != null) {
            faults.add(fault);
            return false;
        }
        anyRow = true;
        for (int column : read) {
            parse(row, binding, column);
        }
        return faults.isEmpty();
    }

    private void parse(Row row, Binding binding, int column) {
        Object cell = null;
        Object value = null;
        boolean isThere = false;
        try {
            for (Binding.Place place : binding.places(column)) {
                cell = row.cell(place.cell()); // what the message shows, if the path cannot be followed
                cell = cells.at(row, place);
                isThere |= cells.wasThere();
                if (cell instanceof String text
                        && columns[column].type() == Type.JSON
                        && !place.keys().isEmpty()) {
                    cell = TypedCell.json(JsonText.quote(text));
                }
                value = parsers[column].parse(cell, unit(row, binding.unitPlaces(column), place));
                if (value != null) {
                    break;
                }
            }
            if (value == null && required[column]) {
                throw new BadCell((!isThere ? "is missing" : cell == null ? "is empty" : "means NULL")
                        + ", and this column needs a value");
            }
        } catch (BadCell bad) {
            faults.add(describe(columns[column], cell, bad.getMessage()));
        } catch (Convention.Unsettled doubt) {
            throw TidemarkException.input(
                    source + ":" + row.line() + ": " + describe(columns[column], cell, doubt.getMessage()), doubt);
        }
        seen[column] |= isThere;
        values[column] = value;
    }

    private @Nullable String unit(Row row, Binding.Place[] named, Binding.Place ofValue) {
        for (Binding.Place place : named) {
            String unit = Objects.toString(cells.at(row, place), "").strip();
            if (!unit.isEmpty()) {
                return unit;
            }
        }
        return ofValue.unit();
    }

    static String describe(Column column, @Nullable Object cell, @Nullable String fault) {
        return "column " + column.name() + (cell == null ? " " : ": " + Words.quote(cell.toString()) + " ") + fault;
    }

    public @Nullable Object[] values() {
        return values;
    }

    public List<String> faults() {
        return faults;
    }

    /** For each ambiguity on which the columns agree so far, the matching setting, such as {@code dmy}. */
    public Map<Ambiguity, String> answers() {
        Map<Ambiguity, String> answers = new EnumMap<>(Ambiguity.class);
        for (Ambiguity ambiguity : Ambiguity.values()) {
            List<Ambiguity.Side> sides = conventions.stream()
                    .filter(convention -> convention.ambiguity() == ambiguity)
                    .flatMap(convention -> Stream.ofNullable(convention.side()))
                    .distinct()
                    .toList();
            if (sides.size() == 1) {
                answers.put(ambiguity, ambiguity.value(sides.get(0)));
            }
        }
        return answers;
    }

    /** What was odd about the rows so far, though not wrong. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        for (int position : read) {
            FileColumn column = input.fileColumns().get(position);
            String name = column.column().name();
            parsers[position].warnings().forEach(warning -> warnings.add(source + ": column " + name + " " + warning));
            if (anyRow && !seen[position] && !optional.contains(column.column())) {
                warnings.add(source + ": no row has the key "
                        + Words.quote(column.paths().get(0).flattened()) + ", so the column " + name
                        + " is NULL throughout");
            }
        }
        return warnings;
    }
}
