package dev.tidemark.ingest.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.ingest.value.Limits;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;

/** Finds the table in an xlsx workbook. */
final class Workbook {
    /**
     * The size limit for parts that are held in memory, which is all but the sheets. The largest is usually the shared
     * strings table, which needs about twice its size.
     */
    private static final long HELD_BYTES = Runtime.getRuntime().maxMemory() / 3;

    private Workbook() {}

    static Rows table(FileContent content, FileSettings settings, List<String> wanted) throws IOException {
        File file = content.prepared(() -> prepare(content)).toFile();
        ReadableWorkbook book;
        try (ZipFile zip = new ZipFile(file)) {
            boolean hasStyles = zip.stream().anyMatch(part -> part.getName().matches("(?is).*styles\\d*\\.xml"));
            book = new ReadableWorkbook(file, new ReadingOptions(hasStyles, /* cellInErrorIfParseError= */ true));
        } catch (RuntimeException damaged) {
            throw SheetGrid.damaged(content.name(), damaged);
        }
        try {
            Map.Entry<Sheet, Header> found = choose(content.name(), book, settings, wanted);
            Grid grid = new SheetGrid(content.name(), book, found.getKey(), /* ownsBook= */ true);
            return new GridRows(
                    content.name(),
                    grid,
                    found.getValue(),
                    Dialect.LOCAL,
                    found.getKey().getName());
        } catch (RuntimeException | IOException failure) {
            book.close();
            throw failure;
        }
    }

    /**
     * Guards against zip bombs before anything is parsed: checks the sizes that the archive declares against the
     * limits, and then that no part is larger than declared. Returns the file to read, which is a copy if a sheet needs
     * repair.
     */
    private static Path prepare(FileContent content) throws IOException {
        String name = content.name();
        Path file = content.file();
        try (ZipFile zip = new ZipFile(file.toFile())) {
            List<? extends ZipEntry> parts = zip.stream()
                    .filter(part -> part.getName().matches("(?is).*\\.(xml|rels)"))
                    .toList();
            if (parts.stream().noneMatch(part -> part.getName().matches("(?is).*workbook\\d*\\.xml"))) {
                throw TidemarkException.input(
                        name + " is a zip archive, but no xlsx workbook. Unpack it, or save it" + " as .xlsx or CSV.");
            }
            if (parts.stream().mapToDouble(ZipEntry::getSize).sum() > Limits.WORKBOOK_BYTES) {
                throw TidemarkException.input(name + " unpacks to more than the limit of "
                        + (Limits.WORKBOOK_BYTES >> 30) + " GB. Save the sheet as CSV.");
            }
            Set<String> toRepair = new HashSet<>();
            for (ZipEntry part : parts) {
                if (part.getSize() > HELD_BYTES && part.getName().matches("(?is).*(strings|styles|workbook).*")) {
                    throw TidemarkException.input(name + " has " + (part.getSize() >> 20) + " MB of shared text or"
                            + " styles, and the limit is a third of the heap. Save the sheet as CSV, or give Java"
                            + " more, as in JAVA_OPTS=-Xmx4g.");
                }
                try (InputStream bytes = zip.getInputStream(part)) {
                    if (scan(name, bytes, part.getSize()) && part.getName().matches("(?is).*sheets/[^/]*\\.xml")) {
                        toRepair.add(part.getName());
                    }
                }
            }
            if (toRepair.isEmpty()) {
                return file;
            }
            Path copy = content.newTemporaryFile();
            SheetRepair.copy(zip, parts, toRepair, Files.newOutputStream(copy));
            return copy;
        }
    }

    /**
     * Checks a part's real size, and limits the distance between its tags, because the XML parser would load a text of
     * any length into memory. Returns whether the part has any of the {@link SheetRepair#SIGNS}.
     */
    private static boolean scan(String name, InputStream bytes, long statedSize) throws IOException {
        byte[] buffer = new byte[1 << 16];
        long size = 0;
        long sinceTag = 0;
        boolean hasSigns = false;
        String text = "";
        for (int count = bytes.read(buffer); count >= 0; count = bytes.read(buffer)) {
            // A sign may straddle two reads.
            text = text.substring(Math.max(0, text.length() - 16)) + new String(buffer, 0, count, ISO_8859_1);
            hasSigns = hasSigns || SheetRepair.SIGNS.matcher(text).find();
            int tag = count - 1;
            while (tag >= 0 && buffer[tag] != '<') {
                tag--;
            }
            sinceTag = tag < 0 ? sinceTag + count : count - tag;
            size += count;
            if (size > statedSize) {
                throw new IOException("a part is larger than the archive says");
            }
            if (sinceTag > 3L * Limits.CELL_CHARACTERS) {
                throw TidemarkException.input(name + " has a cell over the limit of "
                        + Words.count(Limits.CELL_CHARACTERS, "character") + ". Shorten it.");
            }
        }
        return hasSigns;
    }

    private static Map.Entry<Sheet, Header> choose(
            String name, ReadableWorkbook book, FileSettings settings, List<String> wanted) throws IOException {
        String sheetName = settings.sheet();
        List<Sheet> sheets = book.getSheets()
                .filter(sheet -> sheetName == null
                        ? sheet.getVisibility() == SheetVisibility.VISIBLE
                        : sheet.getName().equalsIgnoreCase(sheetName))
                .toList();
        if (sheets.isEmpty() && sheetName != null) {
            throw TidemarkException.input(name + " has no sheet " + Words.quote(sheetName) + ". "
                    + Words.suggest(
                            sheetName, book.getSheets().map(Sheet::getName).toList()));
        }
        List<Map.Entry<Sheet, Header>> tables = new ArrayList<>();
        for (Sheet sheet : sheets) {
            Header.of(sample(name, book, sheet), settings, wanted)
                    .filter(header -> header.score() > 0 || !wanted.isEmpty())
                    .ifPresent(header -> tables.add(Map.entry(sheet, header)));
        }
        List<String> fitting = tables.stream()
                .filter(table -> table.getValue().score() >= (wanted.isEmpty() ? 2 : wanted.size()))
                .map(table -> Words.quote(table.getKey().getName()))
                .toList();
        if (fitting.size() > 1) {
            throw TidemarkException.input(name + " has a table on each of the sheets " + String.join(", ", fitting)
                    + ". Say which with --sheet, or with 'file: {sheet: ...}' in the definition.");
        }
        return tables.stream()
                .max(Comparator.comparingInt(table -> table.getValue().score()))
                .orElseThrow(() -> TidemarkException.input(name + " has no table. It needs at least a header row."));
    }

    private static List<Grid.Line> sample(String name, ReadableWorkbook book, Sheet sheet) throws IOException {
        List<Grid.Line> lines = new ArrayList<>();
        long characters = 0;
        try (Grid grid = new SheetGrid(name, book, sheet, /* ownsBook= */ false)) {
            for (Grid.Line line = grid.next(); line != null; line = grid.next()) {
                lines.add(line);
                characters += line.texts().stream().mapToInt(String::length).sum();
                if (lines.size() == Header.SAMPLE_ROWS || characters > Limits.ROW_CHARACTERS) {
                    break;
                }
            }
        }
        return lines;
    }
}
