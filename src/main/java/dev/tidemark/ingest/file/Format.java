package dev.tidemark.ingest.file;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.FileSettings;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** The formats of files. A file's first bytes say which it has. */
public enum Format {
    CSV,
    JSON,
    XLSX,
    PARQUET;

    private static final int HEAD = 4096;
    private static final Pattern JSON_START =
            Pattern.compile("(?://[^\\n]*+\\s*+){0,20}(?:null\\s++)*+(?:\\{\\s*[\"}]|\\[\\s*(?:\\{|]\\s*$))");
    private static final Pattern JSON_NAME = Pattern.compile("(?is).*\\.(json|jsonl|ndjson)(\\.gz)?");

    public static Format of(FileContent content, FileSettings settings) {
        try {
            byte[] head = content.head(HEAD);
            String magic = HexFormat.of().formatHex(head, 0, Math.min(head.length, 4));
            if (magic.equals("504b0304")) {
                return XLSX;
            }
            if (magic.equals("50415231") && head.length > 4 && head[4] < ' ') {
                return PARQUET;
            }
            if (magic.equals("d0cf11e0")) {
                throw TidemarkException.input(content.name()
                        + " is an old .xls workbook, or one with a password. Save it as .xlsx without one, or as CSV.");
            }
            if (magic.matches("28b52ffd|fd377a58|425a683.|377abcaf")) {
                throw TidemarkException.input(
                        content.name() + " is compressed, but not with gzip. Unpack it, or pipe it to 'load NAME -'.");
            }
            String start =
                    new TextFile(content, settings.encoding()).sample(HEAD).stripLeading();
            return JSON_START.matcher(start).lookingAt()
                            || JSON_NAME.matcher(content.name()).matches()
                    ? JSON
                    : CSV;
        } catch (IOException failure) {
            throw FileContent.unreadable(content.name(), failure);
        }
    }

    /**
     * Starts to read a file.
     *
     * @param wanted the expected column names, which identify the header, the separator and the sheet; if it is empty,
     *     these are guessed from the shape of the data
     */
    public Rows open(FileContent content, FileSettings settings, List<String> wanted) {
        try {
            return switch (this) {
                case CSV -> CsvGrid.table(new TextFile(content, settings.encoding()), settings, wanted);
                case JSON -> JsonRows.table(new TextFile(content, settings.encoding()), wanted);
                case XLSX -> Workbook.table(content, settings, wanted);
                case PARQUET -> new ParquetRows(content);
            };
        } catch (IOException failure) {
            throw FileContent.unreadable(content.name(), failure);
        }
    }
}
