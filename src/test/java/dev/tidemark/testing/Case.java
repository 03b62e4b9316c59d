package dev.tidemark.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** A worked example: a definition, a file for each input, and the rows expected in some relations. */
public record Case(Path folder) {
    private static final Path ROOT = Path.of("src", "test", "resources", "cases");
    private static final Pattern DECIMAL = Pattern.compile("-?\\d+\\.\\d+");
    private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ][\\d:.]+(Z|\\+00)");

    public static List<Case> all() {
        return list(ROOT).stream().map(Case::new).toList();
    }

    public static Case named(String name) {
        return new Case(ROOT.resolve(name));
    }

    public void apply(Workbench bench) {
        bench.tidemark("apply", folder.resolve("tidemark.yaml").toString()).succeeded();
    }

    /** Loads one of so many equal parts of each file, in the order of their names. */
    public void load(Workbench bench, int part, int parts) {
        for (Path file : list(folder)) {
            if (file.toString().contains(".csv")) {
                List<String> lines = read(file).lines().toList();
                int rows = lines.size() - 1;
                List<String> piece = lines.subList(1 + rows * part / parts, 1 + rows * (part + 1) / parts);
                if (!piece.isEmpty()) {
                    bench.load(nameParts(file)[0], lines.get(0) + "\n" + String.join("\n", piece) + "\n");
                }
            }
        }
    }

    /** Compares each relation with its expected rows, in any order. */
    public void check(Workbench bench) {
        List<Path> files = list(folder.resolve("expected"));
        assertThat(files).isNotEmpty();
        for (Path file : files) {
            List<List<String>> expected = CsvReader.builder().ofCsvRecord(read(file)).stream()
                    .map(CsvRecord::getFields)
                    .toList();
            String columns =
                    expected.get(0).stream().map(name -> '"' + name + '"').collect(joining(", "));
            String view = "tm_" + nameParts(file)[0] + "." + nameParts(file)[1];
            List<List<String>> actual = Queries.cells(bench.connection(), "select " + columns + " from " + view);
            assertThat(plain(actual)).as(view).isEqualTo(plain(expected.subList(1, expected.size())));
        }
    }

    private static List<String> plain(List<List<String>> rows) {
        return rows.stream()
                .map(row -> row.stream().map(Case::plain).collect(joining("|")))
                .sorted()
                .toList();
    }

    private static String plain(String cell) {
        if (DECIMAL.matcher(cell).matches()) {
            return new BigDecimal(cell).stripTrailingZeros().toPlainString();
        }
        if (TIME.matcher(cell).matches()) {
            return Instant.parse(cell.replace(' ', 'T').replace("+00", "Z")).toString();
        }
        return cell.equals("true") || cell.equals("false") ? cell.substring(0, 1) : cell;
    }

    private static String[] nameParts(Path file) {
        return file.getFileName().toString().split("\\.");
    }

    private static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String((file.toString().endsWith(".gz") ? new GZIPInputStream(in) : in).readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static List<Path> list(Path parent) {
        try (Stream<Path> children = Files.list(parent)) {
            return children.sorted().toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public String toString() {
        return folder.getFileName().toString();
    }
}
