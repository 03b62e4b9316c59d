package dev.tidemark.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Type;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.BinaryRows;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.Selection;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Writes rows as a Parquet file, with each column under its own type and decimals exact. */
public final class ParquetExport {
    /** The widest decimal that most readers take as one. A column that needs more digits gets them. */
    private static final int DEFAULT_PRECISION = 38;

    private static final long ROW_GROUP_BYTES = 32 << 20;

    /** The writer looks at its size at least this often, in case long rows follow short ones. */
    private static final int ROWS_UNCHECKED = 100;

    private final List<ResultColumn> columns;
    private final int[] scales;
    private final MessageType schema;

    private ParquetExport(Transaction transaction, Selection selection) {
        columns = selection.columns();
        Map<String, Selection.Digits> decimals = selection.digits(transaction);
        scales = new int[columns.size()];
        Types.MessageTypeBuilder message = Types.buildMessage();
        for (int i = 0; i < columns.size(); i++) {
            ResultColumn column = columns.get(i);
            Selection.Digits digits = decimals.getOrDefault(column.name(), new Selection.Digits(0, 0));
            scales[i] = digits.scale();
            message.addField(
                    column.array()
                            ? Types.optionalList()
                                    .element(primitive(column.type(), digits).named("element"))
                                    .named(column.name())
                            : primitive(column.type(), digits).named(column.name()));
        }
        schema = message.named(selection.name());
    }

    /** Returns the number of rows. */
    public static long write(Transaction transaction, Selection selection, Path file) throws IOException {
        ParquetExport export = new ParquetExport(transaction, selection);
        try (ParquetWriter<byte[]> writer = export.new Builder(file)
                .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
                .withCompressionCodec(CompressionCodecName.SNAPPY)
                .withRowGroupSize(ROW_GROUP_BYTES)
                .withMinRowCountForPageSizeCheck(1)
                .withMaxRowCountForPageSizeCheck(ROWS_UNCHECKED)
                .build()) {
            BinaryRows rows = selection.copy(transaction);
            long count = 0;
            for (byte[] row = rows.next(); row != null; row = rows.next()) {
                writer.write(row);
                count++;
            }
            return count;
        }
    }

    private static Types.PrimitiveBuilder<PrimitiveType> primitive(Type type, Selection.Digits digits) {
        return switch (type) {
            case TEXT -> Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
            case JSON -> Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.jsonType());
            case INTEGER -> Types.optional(PrimitiveTypeName.INT64);
            case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
            case DATE -> Types.optional(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
            case TIMESTAMP ->
                Types.optional(PrimitiveTypeName.INT64)
                        .as(LogicalTypeAnnotation.timestampType(true, LogicalTypeAnnotation.TimeUnit.MICROS));
            case DECIMAL ->
                Types.optional(PrimitiveTypeName.BINARY)
                        .as(LogicalTypeAnnotation.decimalType(
                                digits.scale(), Math.max(DEFAULT_PRECISION, digits.whole() + digits.scale())));
        };
    }

    private void write(byte[] row, RecordConsumer out) {
        RowReader in = RowReader.atField(row, 0);
        out.startMessage();
        for (int i = 0; i < columns.size(); i++) {
            ResultColumn column = columns.get(i);
            Object value = column.array() ? in.readArray(column.type()) : in.read(column.type());
            if (value != null) {
                out.startField(column.name(), i);
                if (value instanceof Object[] elements) {
                    writeList(i, elements, out);
                } else {
                    writeValue(i, value, out);
                }
                out.endField(column.name(), i);
            }
        }
        out.endMessage();
    }

    /** A list holds no NULL, because aggregates skip those. */
    private void writeList(int column, Object[] elements, RecordConsumer out) {
        out.startGroup();
        if (elements.length > 0) {
            out.startField("list", 0);
            for (Object element : elements) {
                out.startGroup();
                out.startField("element", 0);
                writeValue(column, element, out);
                out.endField("element", 0);
                out.endGroup();
            }
            out.endField("list", 0);
        }
        out.endGroup();
    }

    private void writeValue(int column, Object value, RecordConsumer out) {
        switch (columns.get(column).type()) {
            case TEXT, JSON -> out.addBinary(Binary.fromString((String) value));
            case INTEGER, TIMESTAMP -> out.addLong((Long) value);
            case BOOLEAN -> out.addBoolean((Boolean) value);
            case DATE -> out.addInteger((int) Math.max(-Integer.MAX_VALUE, Math.min(Integer.MAX_VALUE, (Long) value)));
            case DECIMAL ->
                out.addBinary(Binary.fromConstantByteArray(((BigDecimal) value)
                        .setScale(scales[column])
                        .unscaledValue()
                        .toByteArray()));
        }
    }

    @SuppressWarnings("deprecation") // the methods that take Hadoop's Configuration are the abstract ones
    private final class Builder extends ParquetWriter.Builder<byte[], Builder> {
        Builder(Path file) {
            super(new LocalOutputFile(file));
        }

        @Override
        protected Builder self() {
            return this;
        }

        @Override
        protected WriteSupport<byte[]> getWriteSupport(Configuration configuration) {
            return new WriteSupport<>() {
                private @Nullable RecordConsumer out;

                @Override
                public WriteContext init(Configuration ignored) {
                    return new WriteContext(schema, Map.of());
                }

                @Override
                public void prepareForWrite(RecordConsumer consumer) {
                    out = consumer;
                }

                @Override
                public void write(byte[] row) {
                    ParquetExport.this.write(row, requireNonNull(out));
                }
            };
        }
    }
}
