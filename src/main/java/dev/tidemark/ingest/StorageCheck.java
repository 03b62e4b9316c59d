package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.InclusiveEnd;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.row.Values;
import dev.tidemark.store.Encoding;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/**
 * Finds rows that parse correctly but that this database would refuse: those with a character that its encoding lacks,
 * those too large for a page, and versions that end before they start. Any of them would otherwise fail the whole COPY.
 */
final class StorageCheck {
    /** The largest row, in bytes, that fits on a PostgreSQL page. */
    private static final int LARGEST_ROW = 8160;

    private static final int ROW_HEADER = 23;

    /** TOAST can move a value larger than this out of an oversized row, leaving a pointer in its place. */
    private static final int LARGEST_INLINE = 24;

    private static final int POINTER = 18;

    private final List<Column> columns;
    private final Encoding encoding;
    private final boolean mayOverflow;
    private final @Nullable Dimension withEnds;

    StorageCheck(Input input, Encoding encoding) {
        columns = input.columns();
        this.encoding = encoding;
        withEnds = input instanceof Dimension dimension && dimension.validTo() != null ? dimension : null;
        mayOverflow = (columns.size() + 2) * (LARGEST_INLINE + Long.BYTES) > LARGEST_ROW;
    }

    /** Returns the reasons why a row cannot be stored, if any. */
    List<String> faults(@Nullable Object[] values) {
        if (encoding.isUnicode() && !mayOverflow && withEnds == null) {
            return List.of();
        }
        List<String> faults = lackingCharacters(values);
        int size = mayOverflow ? size(values) : 0;
        if (size > LARGEST_ROW) {
            faults.add("its values take " + Words.count(size, "byte") + ", and a row of PostgreSQL holds "
                    + Words.number(LARGEST_ROW) + ". Declare fewer columns, or gather some in one json column");
        }
        if (withEnds != null) {
            reversal(withEnds, values).ifPresent(faults::add);
        }
        return faults;
    }

    private static Optional<String> reversal(Dimension dimension, @Nullable Object[] values) {
        Column from = requireNonNull(dimension.validFrom());
        Column to = requireNonNull(dimension.validTo());
        if (!(values[from.position()] instanceof Long first && values[to.position()] instanceof Long last)) {
            return Optional.empty();
        }
        long start = dimension.instant(from, first);
        long end = dimension.instant(to, last);
        if (dimension.endOf(end) >= start) {
            return Optional.empty();
        }
        String hint = Stream.of(InclusiveEnd.values())
                .filter(step -> step.after(end, dimension.zone()) == start)
                .findFirst()
                .map(step -> ". If ends are the last valid " + Words.of(step) + ", give the dimension 'inclusive_end: "
                        + Words.of(step) + "'")
                .orElse("");
        return Optional.of(
                RowParser.describe(to, Values.text(to.type(), last), "is before the start of validity" + hint));
    }

    /**
     * Returns a fault for each text that the database cannot hold. If the database is not in UTF-8, this also rewrites
     * JSON values in the array without their Unicode escapes, which the database could not read.
     */
    List<String> lackingCharacters(@Nullable Object[] values) {
        List<String> faults = new ArrayList<>();
        for (Column column : encoding.isUnicode() ? List.<Column>of() : columns) {
            if (values[column.position()] instanceof String written) {
                String text = column.type() == Type.JSON ? unescaped(written) : written;
                values[column.position()] = text;
                encoding.firstLacking(text)
                        .ifPresent(character -> faults.add("column " + column.name() + ": " + Words.quote(text)
                                + String.format(
                                        Locale.ROOT,
                                        " holds the character U+%04X, which the database's encoding, %s, lacks",
                                        character,
                                        encoding)));
            }
        }
        return faults;
    }

    private static String unescaped(String json) {
        try (JsonParser parser = JsonText.parser(json)) {
            parser.nextToken();
            return JsonText.copy(parser);
        }
    }

    /** The bytes of the stored row, once every long value has been moved out of it. */
    private int size(@Nullable Object[] values) {
        boolean hasNulls = Arrays.asList(values).contains(null);
        int size = aligned(ROW_HEADER + (hasNulls ? (columns.size() + 2 + 7) / 8 : 0), Long.BYTES);
        for (Column column : columns) {
            Object value = values[column.position()];
            if (value != null) {
                size = switch (column.type()) {
                    case INTEGER, TIMESTAMP -> aligned(size, Long.BYTES) + Long.BYTES;
                    case DATE -> aligned(size, Integer.BYTES) + Integer.BYTES;
                    case BOOLEAN -> size + 1;
                    case TEXT -> size + inline(1 + ((String) value).getBytes(UTF_8).length);
                    case DECIMAL -> size + inline(3 + 2 * digitGroups((BigDecimal) value));
                    case JSON -> size + LARGEST_INLINE;
                };
            }
        }
        return aligned(size, Long.BYTES) + 2 * Long.BYTES; // _seq and _arrived_at
    }

    /**
     * The number of four-digit groups in which PostgreSQL stores a numeric. Groups are aligned at the decimal point,
     * and all-zero groups at either end are left out. For example, 12345.6 takes three: 1, 2345 and 6000.
     */
    private static int digitGroups(BigDecimal number) {
        BigDecimal bare = number.stripTrailingZeros();
        return number.signum() == 0
                ? 0
                : Math.floorDiv(bare.precision() - bare.scale() - 1, 4) - Math.floorDiv(-bare.scale(), 4) + 1;
    }

    private static int inline(int bytes) {
        return bytes > LARGEST_INLINE ? POINTER : bytes;
    }

    private static int aligned(int offset, int unit) {
        return (offset + unit - 1) / unit * unit;
    }
}
