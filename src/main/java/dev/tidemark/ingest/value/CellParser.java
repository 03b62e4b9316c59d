package dev.tidemark.ingest.value;

import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one column's cells. */
public final class CellParser {
    /**
     * A spreadsheet shows an integer with this many digits or more in rounded form, as 1.23457E+11, and exports it that
     * way.
     */
    private static final int ROUNDED_DIGITS = 12;

    private final Type type;
    private final Dialect dialect;
    private final List<String> nulls;
    private final Convention convention;
    private final TimeParser times;
    private final @Nullable Quantities quantities;

    public CellParser(Input input, FileColumn column, Dialect dialect, List<String> nulls, Convention convention) {
        this.dialect = dialect;
        this.nulls = nulls;
        this.convention = convention;
        type = column.column().type();
        times = new TimeParser(input, column, convention);
        quantities = column.units() == null ? null : new Quantities(column.units());
    }

    /**
     * Parses a cell into the Java class that its {@link Type} uses. Returns null for NULL.
     *
     * @param unit the unit that the source names outside the cell, if any
     * @throws BadCell if this cell is wrong
     * @throws Convention.Unsettled if the file as a whole cannot be read without a setting
     */
    public @Nullable Object parse(@Nullable Object cell, @Nullable String unit) {
        if (cell == null) {
            return null;
        }
        String text = cell.toString();
        TypedCell.Kind kind = cell instanceof TypedCell known ? known.kind() : null;
        if (!nulls.isEmpty() && nulls.contains(text)) {
            return null;
        }
        if (cell instanceof TypedCell known && kind == TypedCell.Kind.UNREADABLE) {
            throw new BadCell(known.fault());
        }
        if (text.length() > Limits.CELL_CHARACTERS) {
            throw new BadCell(
                    "is over the limit of " + Words.count(Limits.CELL_CHARACTERS, "character") + " for a cell");
        }
        if (type == Type.TEXT) {
            return Spelling.storable(text);
        }
        if (type == Type.JSON) {
            return json(cell, text);
        }
        String plain = Spelling.plain(text);
        if (Spelling.isNull(plain)) {
            return null;
        }
        if (quantities != null) {
            Quantities.Split split =
                    Quantities.ofCell(kind == TypedCell.Kind.FRACTION ? ((TypedCell) cell).asPercentage() : plain);
            BigDecimal number =
                    quantities.convert(decimal(split.rest(), kind), split.unit() != null ? split.unit() : unit);
            return type == Type.INTEGER ? (Object) whole(number) : number;
        }
        return switch (type) {
            case INTEGER -> integer(plain, kind);
            case DECIMAL -> decimal(plain, kind);
            case BOOLEAN -> bool(plain);
            default -> times.isNone(plain) ? null : times.parse(plain, kind == TypedCell.Kind.TIME);
        };
    }

    /** What was doubtful about the cells so far. Each is written to follow the column's name. */
    public List<String> warnings() {
        return times.warnings();
    }

    private @Nullable String json(Object cell, String text) {
        if (dialect == Dialect.JSON || cell instanceof TypedCell) {
            return JsonText.checked(JsonText.of(cell));
        }
        String stripped = text.strip();
        return Spelling.isNull(stripped) && !stripped.equals("null") ? null : JsonText.checked(stripped);
    }

    private long integer(String plain, TypedCell.@Nullable Kind kind) {
        if (Numbers.isSmallInteger(plain)) {
            return Long.parseLong(plain);
        }
        BigDecimal value = decimal(plain, kind);
        if (kind == null && value.scale() < 0 && value.precision() - value.scale() >= ROUNDED_DIGITS) {
            throw new BadCell("has lost its last digits, as long numbers do in a spreadsheet. Export it in full");
        }
        return whole(value);
    }

    private static long whole(BigDecimal value) {
        try {
            return value.longValueExact();
        } catch (ArithmeticException unfit) {
            throw new BadCell(
                    value.stripTrailingZeros().scale() > 0
                            ? "is not a whole number"
                            : "does not fit a 64-bit integer. Declare a decimal or text column");
        }
    }

    private BigDecimal decimal(String plain, TypedCell.@Nullable Kind kind) {
        Readings readings = Numbers.read(plain);
        if (TypedCell.Kind.isNumber(kind) && readings.first() != null) {
            return (BigDecimal) readings.first();
        }
        if (kind != null || readings.isEmpty()) {
            throw new BadCell(
                    plain.length() > Limits.DIGITS
                            ? "is not a number of at most " + Words.count(Limits.DIGITS, "digit")
                            : type == Type.INTEGER ? "is not an integer" : "is not a decimal number");
        }
        boolean pointIsStandard = dialect != Dialect.LOCAL && (type == Type.INTEGER || plain.indexOf(',') < 0);
        return (BigDecimal) convention.choose(readings, pointIsStandard);
    }

    private static boolean bool(String plain) {
        Boolean value = Spelling.bool(plain);
        if (value == null) {
            throw new BadCell("is not true or false");
        }
        return value;
    }
}
