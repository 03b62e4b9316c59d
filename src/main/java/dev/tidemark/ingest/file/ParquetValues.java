package dev.tidemark.ingest.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.definition.Micros;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.ingest.value.TypedCell;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.StringJoiner;
import java.util.UUID;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/** Parquet's values as cells, by their logical types. Lists, maps and structs become JSON. */
final class ParquetValues {
    private static final long JULIAN_EPOCH_DAY = 2_440_588;

    private ParquetValues() {}

    static @Nullable Object field(Group group, int field) {
        if (group.getType().getType(field).isRepetition(Type.Repetition.REPEATED)) {
            return array(group, field, index -> value(group, field, index));
        }
        return group.getFieldRepetitionCount(field) == 0 ? null : value(group, field, 0);
    }

    private static TypedCell array(Group group, int field, Element element) {
        StringJoiner items = new StringJoiner(",", "[", "]");
        for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
            items.add(JsonText.of(element.at(i)));
        }
        return TypedCell.json(items.toString());
    }

    private interface Element {
        @Nullable
        Object at(int index);
    }

    private static @Nullable Object value(Group group, int field, int index) {
        Type type = group.getType().getType(field);
        if (!type.isPrimitive()) {
            return nested(group.getGroup(field, index), type.asGroupType());
        }
        PrimitiveType primitive = type.asPrimitiveType();
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        return switch (primitive.getPrimitiveTypeName()) {
            case BOOLEAN -> TypedCell.bool(group.getBoolean(field, index));
            case INT32 -> integer(group.getInteger(field, index), logical, /* isNarrow= */ true);
            case INT64 -> integer(group.getLong(field, index), logical, /* isNarrow= */ false);
            case FLOAT -> floating(NumberOutput.toString(group.getFloat(field, index), true));
            case DOUBLE -> floating(NumberOutput.toString(group.getDouble(field, index), true));
            case INT96 -> legacyTime(group.getInt96(field, index));
            case BINARY, FIXED_LEN_BYTE_ARRAY -> bytes(group.getBinary(field, index), logical);
        };
    }

    private static TypedCell nested(Group group, GroupType type) {
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        if (logical instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
            Type item = type.getType(0);
            boolean isWrapped = !item.isPrimitive()
                    && item.asGroupType().getFieldCount() == 1
                    && !item.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
                    && !item.getName().matches("array|.*_tuple");
            return array(group, 0, index -> isWrapped ? field(group.getGroup(0, index), 0) : value(group, 0, index));
        }
        StringJoiner members = new StringJoiner(",", "{", "}");
        // Old writers mark the map itself as MAP_KEY_VALUE.
        if (logical instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
                || logical instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation) {
            for (int i = 0; i < group.getFieldRepetitionCount(0); i++) {
                Group entry = group.getGroup(0, i);
                Object value = entry.getType().getFieldCount() > 1 ? field(entry, 1) : null;
                members.add(JsonText.quote(String.valueOf(field(entry, 0))) + ":" + JsonText.of(value));
            }
        } else {
            for (int i = 0; i < type.getFieldCount(); i++) {
                members.add(JsonText.quote(type.getFieldName(i)) + ":" + JsonText.of(field(group, i)));
            }
        }
        return TypedCell.json(members.toString());
    }

    private static TypedCell integer(long value, @Nullable LogicalTypeAnnotation logical, boolean isNarrow) {
        if (logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return TypedCell.number(
                    BigDecimal.valueOf(value, decimal.getScale()).toPlainString());
        }
        if (logical instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation) {
            return TypedCell.time(LocalDate.ofEpochDay(value).toString());
        }
        if (logical instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp) {
            String utc = instant(value, timestamp.getUnit()).toString();
            return TypedCell.time(timestamp.isAdjustedToUTC() ? utc : utc.substring(0, utc.length() - 1));
        }
        if (logical instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation time) {
            return TypedCell.time(DateTimeFormatter.ISO_LOCAL_TIME.format(
                    LocalTime.ofInstant(instant(value, time.getUnit()), ZoneOffset.UTC)));
        }
        if (logical instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation whole && !whole.isSigned()) {
            return TypedCell.number(isNarrow ? Integer.toUnsignedString((int) value) : Long.toUnsignedString(value));
        }
        return TypedCell.number(Long.toString(value));
    }

    private static Instant instant(long count, LogicalTypeAnnotation.TimeUnit unit) {
        return switch (unit) {
            case MILLIS -> Instant.ofEpochMilli(count);
            case MICROS -> Micros.toInstant(count);
            case NANOS -> Instant.ofEpochSecond(0, count);
        };
    }

    /** Converts the shortest decimal form of a float or double to a cell. NaN becomes NULL, as data frames intend. */
    private static @Nullable TypedCell floating(String digits) {
        if (digits.equals("NaN")) {
            return null;
        }
        return TypedCell.number(
                digits.endsWith("Infinity")
                        ? digits
                        : new BigDecimal(digits).stripTrailingZeros().toPlainString());
    }

    /** Nanoseconds of the day and a Julian day, in UTC, as Spark and Hive write a timestamp. */
    private static TypedCell legacyTime(Binary value) {
        ByteBuffer bytes = ByteBuffer.wrap(value.getBytes()).order(ByteOrder.LITTLE_ENDIAN);
        long nanos = bytes.getLong();
        return TypedCell.time(Instant.ofEpochSecond((bytes.getInt() - JULIAN_EPOCH_DAY) * 86_400, nanos)
                .toString());
    }

    private static Object bytes(Binary value, @Nullable LogicalTypeAnnotation logical) {
        if (logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return TypedCell.number(
                    new BigDecimal(new BigInteger(value.getBytes()), decimal.getScale()).toPlainString());
        }
        ByteBuffer bytes = value.toByteBuffer();
        if (logical instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation) {
            return new UUID(bytes.getLong(), bytes.getLong()).toString();
        }
        boolean isJson = logical instanceof LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
        if (logical != null
                && !isJson
                && !(logical instanceof LogicalTypeAnnotation.StringLogicalTypeAnnotation)
                && !(logical instanceof LogicalTypeAnnotation.EnumLogicalTypeAnnotation)) {
            return TypedCell.unreadable(
                    hex(value), "has the Parquet type " + logical + ". Export it as a number or text");
        }
        try {
            return UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException binary) {
            return TypedCell.unreadable(hex(value), "is binary, not UTF-8 text. Export it as hexadecimal or Base64");
        }
    }

    private static String hex(Binary value) {
        return "\\x" + HexFormat.of().formatHex(value.getBytes());
    }
}
