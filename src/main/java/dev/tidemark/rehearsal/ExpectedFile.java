package dev.tidemark.rehearsal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldModifier;
import dev.tidemark.TidemarkException;
import dev.tidemark.definition.PipelineTest;
import dev.tidemark.definition.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads the rows that a test expects from a CSV file in UTF-8, such as {@code export} writes. An empty cell is NULL unless it is quoted. */
final class ExpectedFile {
    /** Stands for a quoted empty cell. No text in PostgreSQL has this character. */
    private static final String EMPTY_TEXT = "\0";

    private static final FieldModifier MARK_EMPTY_TEXT = new FieldModifier() {
        @Override
        public String modify(long line, int position, boolean isQuoted, String text) {
            return text.isEmpty() && isQuoted ? EMPTY_TEXT : text;
        }
    };

    private ExpectedFile() {}

    static PipelineTest.Inline read(Path file, Collection<String> known) {
        try {
            List<List<String>> lines = lines(file, /* skipsEmpty= */ true);
            if (!lines.isEmpty() && lines.get(0).size() == 1) {
                lines = lines(file, /* skipsEmpty= */ false); // with one column, an empty line is a row
            }
            if (lines.isEmpty()) {
                throw TidemarkException.input(file + " is empty. Its first line must name the columns.");
            }
            List<String> columns = lines.get(0);
            for (String column : columns) {
                if (!known.contains(column)) {
                    throw TidemarkException.input(file + " has the column " + Words.quote(column)
                            + ", which the view lacks. " + Words.suggest(column, known));
                }
                if (columns.indexOf(column) != columns.lastIndexOf(column)) {
                    throw TidemarkException.input(file + " has the column " + column + " twice.");
                }
            }
            return new PipelineTest.Inline(
                    columns,
                    lines.stream().skip(1).map(cells -> row(columns, cells)).toList());
        } catch (IOException | UncheckedIOException | CsvParseException failure) {
            throw TidemarkException.input(
                    "Cannot read " + file + " as CSV: "
                            + (failure instanceof NoSuchFileException
                                    ? "there is no such file."
                                    : requireNonNullElse(failure.getCause(), failure)
                                            .getMessage()),
                    failure);
        }
    }

    private static List<List<String>> lines(Path file, boolean skipsEmpty) throws IOException {
        CsvRecordHandler cells = CsvRecordHandler.of(handler -> handler.fieldModifier(MARK_EMPTY_TEXT));
        try (CsvReader<CsvRecord> reader = CsvReader.builder()
                .detectBomHeader(true)
                .skipEmptyLines(skipsEmpty)
                .build(cells, file)) {
            return reader.stream().map(CsvRecord::getFields).toList();
        }
    }

    private static Map<String, String> row(List<String> columns, List<String> cells) {
        return IntStream.range(0, cells.size())
                .filter(i -> !cells.get(i).isEmpty())
                .boxed()
                .collect(toMap(columns::get, i -> cells.get(i).equals(EMPTY_TEXT) ? "" : cells.get(i)));
    }
}
