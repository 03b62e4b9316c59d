package dev.tidemark.rehearsal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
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

/** Reads the rows that a test expects from a CSV file in UTF-8, such as {@code export} writes. An empty cell is NULL. */
final class ExpectedFile {
    private ExpectedFile() {}

    static PipelineTest.Inline read(Path file, Collection<String> known) {
        try (CsvReader<CsvRecord> reader =
                CsvReader.builder().detectBomHeader(true).ofCsvRecord(file)) {
            List<List<String>> lines = reader.stream().map(CsvRecord::getFields).toList();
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

    private static Map<String, String> row(List<String> columns, List<String> cells) {
        return IntStream.range(0, cells.size())
                .filter(i -> !cells.get(i).isEmpty())
                .boxed()
                .collect(toMap(columns::get, cells::get));
    }
}
