package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say what a file cannot show of itself. */
final class FileOptions {
    @Option(names = "--encoding", paramLabel = "NAME", description = "Of text that is not Unicode, as windows-1252.")
    private @Nullable String encoding;

    @Option(names = "--separator", paramLabel = "CHAR", description = "Between cells, if not , ; | or tab.")
    private @Nullable String separator;

    @Option(names = "--decimal-mark", paramLabel = "MARK", description = "point or comma: how to read 1,234.")
    private @Nullable String decimalMark;

    @Option(names = "--date-order", paramLabel = "ORDER", description = "dmy or mdy: how to read 03/04/2026.")
    private FileSettings.@Nullable DateOrder dateOrder;

    @Option(names = "--sheet", paramLabel = "NAME", description = "The sheet of a workbook.")
    private @Nullable String sheet;

    @Option(names = "--null", paramLabel = "WORD", description = "Means NULL, in text columns too. May be repeated.")
    private List<String> nulls = new ArrayList<>();

    @Option(
            names = "--header",
            negatable = true,
            description =
                    "Whether a row names the columns. Without one, cells are in the order of the declared columns.")
    private @Nullable Boolean header;

    FileSettings settings() {
        return new FileSettings(
                read("--encoding", encoding, FileSettings::encoding),
                read("--separator", separator, FileSettings::separator),
                read("--decimal-mark", decimalMark, FileSettings::decimalMark),
                dateOrder,
                sheet,
                List.copyOf(nulls),
                header,
                /* snapshot= */ false);
    }

    private static <T> @Nullable T read(String flag, @Nullable String text, Function<String, T> reader) {
        try {
            return text == null ? null : reader.apply(text);
        } catch (IllegalArgumentException wrong) {
            throw TidemarkException.input(
                    flag + " takes " + wrong.getMessage() + ", not " + Words.quote(requireNonNull(text)) + ".", wrong);
        }
    }
}
