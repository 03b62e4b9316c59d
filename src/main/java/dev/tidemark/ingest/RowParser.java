package dev.tidemark.ingest;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.value.Ambiguity;
import dev.tidemark.ingest.value.BadCell;
import dev.tidemark.ingest.value.CellParser;
import dev.tidemark.ingest.value.Convention;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one source's rows as values of an input's columns. */
public final class RowParser {
    /**
     * Times in this range, 12 January to 4 February 1970, suggest that a column's epoch unit is wrong. For example,
     * 1700000000 is in 2023 as seconds, but on 20 January 1970 as milliseconds.
     */
    private static final long SUSPECT_FROM = 1_000_000 * Micros.SECOND;

    private static final long SUSPECT_TO = 3_000_000 * Micros.SECOND;

    private final Input input;
    private final String source;
    private final Column[] columns;
    private final boolean[] required;
    private final boolean[] seen;
    private final boolean[] counted;
    private final CellParser[] parsers;
    private final List<Convention> conventions = new ArrayList<>();
    private final BindingCache bindings;
    private final @Nullable Object[] values;
    private final List<String> faults = new ArrayList<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final boolean namedByRow;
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
        columns = input.columns().toArray(Column[]::new);
        required = new boolean[columns.length];
        seen = new boolean[columns.length];
        counted = new boolean[columns.length];
        parsers = new CellParser[columns.length];
        values = new Object[columns.length];
        bindings = new BindingCache(input);
        namedByRow = rows.dialect() == Dialect.JSON;
        if (!namedByRow) {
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
            counted[column.position()] = column.type() == Type.TIMESTAMP
                    && ("epoch_ms".equals(declared.format()) || "epoch_us".equals(declared.format()));
            parsers[column.position()] = new CellParser(input, declared, rows.dialect(), settings.nulls(), convention);
        }
    }

    /** The header names under which the input's columns are expected in a source. */
    public static List<String> headers(Input input) {
        return Binding.headers(input);
    }

    /**
     * Parses a row, and returns whether it is good. {@link #values} and {@link #faults} are valid until the next call.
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
        for (int i = 0; i < columns.length; i++) {
            Object cell = row.cell(binding.place(i));
            seen[i] |= binding.place(i) >= 0;
            try {
                values[i] = parsers[i].parse(cell);
                if (values[i] == null && required[i]) {
                    throw new BadCell((binding.place(i) < 0 ? "is missing" : cell == null ? "is empty" : "means NULL")
                            + ", and this column needs a value");
                }
                if (counted[i] && values[i] instanceof Long time && time >= SUSPECT_FROM && time < SUSPECT_TO) {
                    warnings.add(source + ": column " + columns[i].name() + " has times early in 1970. Check that its"
                            + " 'format' has the right unit");
                }
            } catch (BadCell bad) {
                faults.add(describe(columns[i], cell, bad.getMessage()));
            } catch (Convention.Unsettled doubt) {
                throw TidemarkException.input(
                        source + ":" + row.line() + ": " + describe(columns[i], cell, doubt.getMessage()), doubt);
            }
        }
        if (faults.isEmpty() && input instanceof Dimension dimension) {
            checkRange(dimension, row, binding);
        }
        return faults.isEmpty();
    }

    private static String describe(Column column, @Nullable Object cell, @Nullable String fault) {
        return "column " + column.name() + (cell == null ? " " : ": " + Words.quote(cell.toString()) + " ") + fault;
    }

    private void checkRange(Dimension dimension, Row row, Binding binding) {
        Column from = dimension.validFrom();
        Column to = dimension.validTo();
        if (from != null
                && to != null
                && values[from.position()] != null
                && values[to.position()] != null
                && instant(to) <= instant(from)) {
            faults.add(describe(to, row.cell(binding.place(to.position())), "is not after the start of validity"));
        }
    }

    /** The last row's value of a timestamp or date column, which is not NULL, in microseconds. */
    public long instant(Column column) {
        long value = (Long) requireNonNull(values[column.position()]);
        return column.type() == Type.DATE ? Micros.midnight(value, input.zone()) : value;
    }

    public @Nullable Object[] values() {
        return values;
    }

    public List<String> faults() {
        return faults;
    }

    /** Writes the last row, which was good, for COPY. */
    void write(RowWriter out) {
        out.putShort(columns.length);
        for (int i = 0; i < columns.length; i++) {
            out.write(columns[i].type(), values[i]);
        }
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
        Stream<String> absent = input.fileColumns().stream()
                .filter(column -> namedByRow && anyRow && !seen[column.column().position()])
                .map(column -> source + ": no row has the key " + Words.quote(column.header()) + ", so the column "
                        + column.column().name() + " is NULL throughout");
        return Stream.concat(warnings.stream(), absent).toList();
    }
}
