package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.store.Encoding;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** Finds the rows that are good in themselves, and that this database would still refuse. */
final class StorageCheck {
    /** What a page has room for in one row. */
    private static final int LARGEST_ROW = 8160;

    private static final int ROW_HEADER = 23;

    /** A value that takes more than this is moved out of a row that is too large, and leaves a pointer behind. */
    private static final int LARGEST_INLINE = 24;

    private static final int POINTER = 18;

    private final List<Column> columns;
    private final Encoding encoding;
    private final boolean mayOverflow;

    StorageCheck(Input input, Encoding encoding) {
        columns = input.columns();
        this.encoding = encoding;
        mayOverflow = (columns.size() + 2) * (LARGEST_INLINE + Long.BYTES) > LARGEST_ROW;
    }

    /** Says what is wrong with a row's values. It respells JSON whose escapes the database could not read. */
    List<String> faults(@Nullable Object[] values) {
        if (encoding.isUnicode() && !mayOverflow) {
            return List.of();
        }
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
        int size = mayOverflow ? size(values) : 0;
        if (size > LARGEST_ROW) {
            faults.add("its values take " + Words.count(size, "byte") + ", and a row of PostgreSQL holds "
                    + Words.number(LARGEST_ROW) + ". Declare fewer columns, or gather some in one json column");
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

    /** PostgreSQL keeps a number's digits in fours, counted from its point, without the zeros at either end. */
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
