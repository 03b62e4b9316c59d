package dev.tidemark.ingest.file;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.tidemark.TidemarkException;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.value.BadCell;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.ingest.value.Limits;
import dev.tidemark.ingest.value.TypedCell;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lines of delimited text. Spaces around a cell are dropped, unless they are inside its quotes. */
final class CsvGrid implements Grid {
    private static final int SAMPLE_BYTES = 1 << 20;
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

    /** Without a header, decimal commas can split a row into the right number of cells by chance. */
    private static final List<Character> COMMA_LAST = List.of(';', '\t', '|', ',');

    private static final Pattern HINT = Pattern.compile("\"?sep=([^\"\\r\\n])\"?[\\r\\n]");

    private final TextFile text;
    private final Cells cells = new Cells();
    private final CsvReader<Line> reader;
    private final Iterator<Line> lines;

    private CsvGrid(TextFile text, Reader characters, char separator, boolean padded) {
        this.text = text;
        reader = CsvReader.builder()
                .fieldSeparator(separator)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes(padded)
                .maxBufferSize(Limits.ROW_CHARACTERS)
                .build(cells, characters);
        lines = reader.iterator();
    }

    /** Opens delimited text. Unless a separator is declared, it tries each and picks the one with the best header. */
    static Rows table(TextFile text, FileSettings settings, List<String> wanted) throws IOException {
        Character declared = settings.separator();
        String sample = text.sample(SAMPLE_BYTES);
        Matcher hint = HINT.matcher(sample);
        List<Character> separators = declared != null
                ? List.of(declared)
                : hint.lookingAt() ? List.of(hint.group(1).charAt(0)) : settings.hasHeader() ? SEPARATORS : COMMA_LAST;
        Header best = null;
        char separator = separators.get(0);
        for (char candidate : separators) {
            Header header =
                    Header.of(sample(text, sample, candidate), settings, wanted).orElse(null);
            if (header != null && (best == null || header.score() > best.score())) {
                best = header;
                separator = candidate;
            }
            if (best != null && !wanted.isEmpty() && best.score() == wanted.size()) {
                break;
            }
        }
        if (best == null || best.score() < Math.max(1, wanted.size())) {
            requireText(text, sample, separator);
        }
        if (best == null) {
            throw TidemarkException.input(text.name() + " is empty. It needs at least a header row.");
        }
        if (best.score() == 0 && wanted.isEmpty() && settings.header() == null) {
            return table(text, settings.withoutHeader(), wanted);
        }
        if (best.score() == 0 && wanted.isEmpty()) {
            throw TidemarkException.input(text.name() + " has no header. Add a first row that names each column.");
        }
        if (String.join("", best.line().texts()).contains("\uFFFD") && best.score() < wanted.size()) {
            throw text.wrongEncoding();
        }
        Grid grid = new CsvGrid(text, text.open(), separator, isPadded(sample, separator));
        return new GridRows(text.name(), grid, best, separator == ',' ? Dialect.COMMAS : Dialect.LOCAL, null);
    }

    /**
     * Fails if the file is binary or its first line is malformed. When no header fits, that is a more useful error than
     * a list of missing columns.
     */
    private static void requireText(TextFile text, String sample, char separator) throws IOException {
        if (sample.chars().limit(1024).filter(c -> c < '\t').count() > 8) {
            throw TidemarkException.input(
                    text.name() + " is not text. Tidemark reads CSV, TSV, JSON, JSON Lines, xlsx and Parquet.");
        }
        try (CsvGrid grid = new CsvGrid(text, text.open(), separator, /* padded= */ true)) {
            grid.next();
        }
    }

    /**
     * Whether the sample seems to have spaces around its quotes or header names. The parser that allows spaces around
     * quotes is slower, so it is used only then.
     */
    private static boolean isPadded(String sample, char separator) {
        return separator != ' '
                && Stream.of(separator + " ", " " + separator, "\n \"", "\" \r", "\" \n")
                        .anyMatch(sample::contains)
                && (sample.contains(" \"")
                        || sample.contains("\" ")
                        || sample.lines().limit(1).anyMatch(header -> header.contains(separator + " ")));
    }

    private static List<Line> sample(TextFile text, String sample, char separator) {
        List<Line> lines = new ArrayList<>();
        try (CsvGrid grid = new CsvGrid(text, new StringReader(sample), separator, isPadded(sample, separator))) {
            for (Line line = grid.next(); line != null && lines.size() < Header.SAMPLE_ROWS; line = grid.next()) {
                lines.add(line);
            }
        } catch (TidemarkException cutShortOrWrongSeparator) {
            return lines;
        }
        return lines;
    }

    @Override
    public @Nullable Line next() {
        try {
            while (lines.hasNext()) {
                Line line = lines.next();
                if (line.extent() > 0 && !isHint(line)) {
                    return line;
                }
            }
            return null;
        } catch (CsvParseException | UncheckedIOException failure) {
            TidemarkException unreadable = text.explain(failure);
            throw unreadable != null ? unreadable : malformed(failure);
        }
    }

    private static boolean isHint(Line line) {
        return line.number() == 1 && line.extent() == 1 && line.texts().get(0).matches("sep=.?");
    }

    private TidemarkException malformed(RuntimeException failure) {
        Throwable cause = failure.getCause() == null ? failure : failure.getCause();
        String message = String.valueOf(cause.getMessage());
        String fault;
        if (cause instanceof BadCell) {
            fault = message;
        } else if (message.contains("buffer size")) {
            fault = Cells.tooLong();
        } else if (message.toLowerCase(Locale.ROOT).contains("unclosed")) {
            fault = "a quote is opened and never closed. Close it, or check that the file is whole";
        } else {
            fault = "a quoted value goes on after its closing quote. Put the whole value in quotes, and write each"
                    + " quote inside it twice";
        }
        return TidemarkException.input(text.name() + ":" + cells.line() + ": " + fault + ".", failure);
    }

    @Override
    public void close() {
        try {
            reader.close();
        } catch (IOException failure) {
            throw FileContent.unreadable(text.name(), failure);
        }
    }

    /** Collects a line's cells. */
    private static final class Cells extends AbstractBaseCsvCallbackHandler<Line> {
        private final @Nullable Object[] cells = new Object[Limits.FILE_COLUMNS];
        private int characters;

        static String tooLong() {
            return "the row is over the limit of " + Words.count(Limits.ROW_CHARACTERS, "character")
                    + ". Look for a quote that is never closed";
        }

        long line() {
            return getStartingLineNumber();
        }

        @Override
        protected void handleBegin(long line) {
            characters = 0;
        }

        @Override
        protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
            characters += length;
            if (characters > Limits.ROW_CHARACTERS) {
                throw new BadCell(tooLong());
            }
            if (index == cells.length) {
                throw new BadCell("the row is over the limit of " + Words.count(Limits.FILE_COLUMNS, "cell")
                        + ". Check its line ends");
            }
            int from = offset;
            int to = offset + length;
            while (!quoted && from < to && isBlank(buffer[from])) {
                from++;
            }
            while (!quoted && from < to && isBlank(buffer[to - 1])) {
                to--;
            }
            String cell = from == to ? null : new String(buffer, from, to - from);
            cells[index] = cell != null && from > offset && buffer[from] == '"'
                    ? TypedCell.unreadable(cell, "has a space before its opening quote. Remove the space")
                    : cell;
        }

        private static boolean isBlank(char c) {
            return c == ' ' || c == '\t';
        }

        @Override
        protected Line buildRecord() {
            int count = getRecordType() == de.siegmar.fastcsv.reader.RecordType.DATA ? getFieldCount() : 0;
            return new Line(getStartingLineNumber(), Arrays.copyOf(cells, count));
        }
    }
}
