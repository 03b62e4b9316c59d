package dev.tidemark.erasure;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.store.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the subjects that a user names. */
public final class SubjectList {
    private final Map<String, Set<String>> values = new LinkedHashMap<>();

    /** Takes {@code COLUMN=VALUE}. */
    public void add(String pair) {
        int equals = pair.indexOf('=');
        if (equals < 1 || equals == pair.length() - 1) {
            throw TidemarkException.input(
                    "Name a subject as COLUMN=VALUE, as in user_id=u7, and not as " + Words.quote(pair) + ".");
        }
        add(pair.substring(0, equals), pair.substring(equals + 1));
    }

    private void add(String column, String value) {
        if (value.indexOf('\0') >= 0 || value.indexOf('\uFFFD') >= 0) {
            throw TidemarkException.input(
                    "The subject " + Words.quote(value) + " has bytes that are not text. Give it in UTF-8.");
        }
        values.computeIfAbsent(column, first -> new LinkedHashSet<>()).add(value);
    }

    /**
     * Takes CSV in UTF-8: either a header of subject columns and then their values, or one {@code COLUMN=VALUE} a line.
     */
    public void addAll(String name, InputStream csv) {
        try (CsvReader<CsvRecord> reader =
                CsvReader.builder().detectBomHeader(true).ofCsvRecord(csv)) {
            List<String> header = null;
            for (CsvRecord line : reader) {
                List<String> cells =
                        line.getFields().stream().map(String::strip).toList();
                if (header == null && !cells.get(0).contains("=")) {
                    header = cells;
                    continue;
                }
                header = header == null ? List.of() : header;
                for (int i = 0; i < cells.size(); i++) {
                    addCell(header, i, cells.get(i));
                }
            }
        } catch (IOException | UncheckedIOException | CsvParseException failure) {
            throw TidemarkException.input(
                    "Cannot read the subjects in " + name + ": " + Failures.message(failure), failure);
        }
    }

    private void addCell(List<String> header, int position, String cell) {
        if (cell.isEmpty()) {
            return;
        }
        if (header.isEmpty()) {
            add(cell);
        } else {
            add(header.get(position), cell);
        }
    }

    public ErasureRequest request() {
        if (values.isEmpty()) {
            throw TidemarkException.input(
                    "The file names no subject. Give it a header such as user_id, and then one value on each line.");
        }
        return new ErasureRequest.OfSubjects(values);
    }
}
