package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.row.RowWriter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a CSV file as COPY rows of an input's columns, and refuses it if any row is bad. */
final class CsvRows {
    private static final int CHUNK_BYTES = 1 << 18;
    private static final int MOST_PROBLEMS = 10;

    private final Input input;
    private final String file;
    private final List<CellParser> parsers;
    private final List<String> problems = new ArrayList<>();

    CsvRows(Input input, String file) {
        this.input = input;
        this.file = file;
        parsers = input.fileColumns().stream()
                .map(column -> new CellParser(input, column))
                .toList();
    }

    void read(InputStream bytes, Consumer<RowWriter> chunks) {
        RowWriter chunk = RowWriter.exact(2 * CHUNK_BYTES);
        try {
            Iterator<CsvRecord> records = CsvReader.builder()
                    .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .allowUnclosedQuote(false)
                    .ofCsvRecord(withoutMark(bytes))
                    .iterator();
            if (!records.hasNext()) {
                throw TidemarkException.input(file + " is empty. It needs at least a header row.");
            }
            List<String> header =
                    records.next().getFields().stream().map(String::strip).toList();
            int[] fields = input.fileColumns().stream()
                    .mapToInt(column -> find(header, column))
                    .toArray();
            while (records.hasNext() && problems.size() < MOST_PROBLEMS) {
                encode(records.next(), header.size(), fields, chunk);
                if (chunk.size() >= CHUNK_BYTES) {
                    chunks.accept(problems.isEmpty() ? chunk : chunk.clear());
                    chunk.clear();
                }
            }
        } catch (CsvParseException | UncheckedIOException | IOException unreadable) {
            throw TidemarkException.input(
                    "Cannot read " + file + " as UTF-8 CSV: " + unreadable.getMessage() + ".", unreadable);
        }
        if (!problems.isEmpty()) {
            throw TidemarkException.input(
                    "Nothing was loaded. Mend these rows, and load again:\n  " + String.join("\n  ", problems));
        }
        chunks.accept(chunk);
    }

    private static Reader withoutMark(InputStream bytes) throws IOException {
        BufferedReader text = new BufferedReader(new InputStreamReader(bytes, UTF_8.newDecoder()));
        text.mark(1);
        if (text.read() != '\uFEFF') {
            text.reset();
        }
        return text;
    }

    private int find(List<String> header, FileColumn column) {
        int field = header.indexOf(column.header());
        if (field < 0 || field != header.lastIndexOf(column.header())) {
            throw TidemarkException.input(file + ":1: the header must name the column " + Words.quote(column.header())
                    + " once. Mend it, or give the column a 'header' in the definition.");
        }
        return field;
    }

    private void encode(CsvRecord record, int width, int[] fields, RowWriter out) {
        String place = file + ":" + record.getStartingLineNumber() + ": ";
        if (record.getFieldCount() != width) {
            problems.add(
                    place + "the row has " + Words.count(record.getFieldCount(), "cell") + ", and the header " + width);
            return;
        }
        @Nullable Object[] values = new Object[fields.length];
        out.putShort(fields.length);
        for (int i = 0; i < fields.length; i++) {
            Column column = input.fileColumns().get(i).column();
            String cell = record.getField(fields[i]);
            try {
                values[i] = parsers.get(i).parse(cell);
                if (values[i] == null && input.required().contains(column)) {
                    throw new BadCell("is empty, and this column may not be");
                }
                out.write(column.type(), values[i]);
            } catch (BadCell bad) {
                problems.add(place + "column " + column.name() + ": " + Words.quote(cell) + " " + bad.getMessage());
            }
        }
        if (input instanceof Dimension dimension && dimension.validTo() != null && isEmptyRange(dimension, values)) {
            problems.add(place + "column " + dimension.validTo().name() + ": "
                    + Words.quote(record.getField(fields[dimension.validTo().position()]))
                    + " is not after the start of validity");
        }
    }

    private static boolean isEmptyRange(Dimension dimension, @Nullable Object[] values) {
        long[] bounds = Stream.of(dimension.validFrom(), dimension.validTo())
                .filter(column -> values[column.position()] != null)
                .mapToLong(column -> {
                    long value = (Long) requireNonNull(values[column.position()]);
                    return column.type() == Type.DATE ? Micros.midnight(value, dimension.zone()) : value;
                })
                .toArray();
        return bounds.length == 2 && bounds[1] <= bounds[0];
    }
}
