package dev.tidemark.ingest.file;

import static java.util.Objects.requireNonNull;

import blue.strategic.parquet.ParquetReader;
import dev.tidemark.TidemarkException;
import dev.tidemark.ingest.value.Dialect;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The rows of a Parquet file, of which one row group is in memory at a time. A row's line is its number. */
final class ParquetRows implements Rows {
    private static final long GROUP_BYTES = Runtime.getRuntime().maxMemory() / 5 * 3;

    private final String file;
    private final ParquetFileReader reader;
    private final MessageType schema;
    private final List<String> names;
    private @Nullable PageReadStore pages;
    private @Nullable RecordReader<Group> records;
    private long leftInGroup;
    private long number;

    ParquetRows(FileContent content) throws IOException {
        file = content.name();
        try {
            reader = ParquetFileReader.open(
                    ParquetReader.makeInputFile(content.file().toFile()),
                    ParquetReadOptions.builder(new PlainParquetConfiguration())
                            .withCodecFactory(new ParquetCodecs())
                            .usePageChecksumVerification(true)
                            .build());
        } catch (RuntimeException failure) {
            throw damaged(failure);
        }
        schema = reader.getFileMetaData().getSchema();
        names = schema.getFields().stream().map(field -> field.getName()).toList();
        long largest = reader.getRowGroups().stream()
                .mapToLong(BlockMetaData::getCompressedSize)
                .max()
                .orElse(0);
        if (largest > GROUP_BYTES) {
            close();
            throw TidemarkException.input(
                    file + " has a row group of " + (largest >> 20) + " MB, and the limit is three"
                            + " fifths of the heap. Write smaller row groups, or give Java more, as in JAVA_OPTS=-Xmx4g.");
        }
    }

    @Override
    public @Nullable Row next() {
        try {
            while (leftInGroup == 0) {
                if (!nextGroup()) {
                    return null;
                }
            }
            leftInGroup--;
            Group group = requireNonNull(records).read();
            @Nullable Object[] cells = new Object[names.size()];
            Arrays.setAll(cells, field -> ParquetValues.field(group, field));
            return new Row(++number, names, cells, null);
        } catch (IOException | RuntimeException failure) {
            throw damaged(failure);
        }
    }

    private boolean nextGroup() throws IOException {
        if (pages != null) {
            pages.close();
        }
        records = null;
        pages = null;
        pages = reader.readNextRowGroup();
        if (pages == null) {
            return false;
        }
        leftInGroup = pages.getRowCount();
        records = new ColumnIOFactory(reader.getFileMetaData().getCreatedBy())
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        return true;
    }

    private TidemarkException damaged(Exception failure) {
        return TidemarkException.input(
                failure instanceof TidemarkException
                        ? file + " " + failure.getMessage()
                        : file + " is damaged, cut short or encrypted, and cannot be read as Parquet. Export it again.",
                failure);
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public Dialect dialect() {
        return Dialect.TYPED;
    }

    @Override
    public void close() {
        try {
            reader.close();
        } catch (IOException failure) {
            throw FileContent.unreadable(file, failure);
        }
    }
}
