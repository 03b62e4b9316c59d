package dev.tidemark.ingest.file;

import dev.tidemark.definition.Words;
import dev.tidemark.ingest.value.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows below a header. */
final class GridRows implements Rows {
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?totals?:?|sum|合计|总计|جمع( کل)?");

    private final String file;
    private final Grid grid;
    private final Header header;
    private final List<String> names;
    private final Dialect dialect;
    private final @Nullable String sheet;
    private final int firstNamed;
    private Grid.@Nullable Line last;
    private long repeats;

    GridRows(String file, Grid grid, Header header, Dialect dialect, @Nullable String sheet) {
        this.file = file;
        this.grid = grid;
        this.header = header;
        this.dialect = dialect;
        this.sheet = sheet;
        names = header.line().texts().subList(0, header.line().extent());
        firstNamed = (int) names.stream().takeWhile(String::isEmpty).count();
    }

    @Override
    public @Nullable Row next() {
        for (Grid.Line line = grid.next(); line != null; line = grid.next()) {
            if (line.number() < header.line().number() && looksLikeARow(line)) {
                return new Row(
                        line.number(),
                        names,
                        line.cells(),
                        "the row is above the header, which is on line "
                                + header.line().number());
            }
            if (line.number() <= header.line().number()) {
                continue;
            }
            if (repeatsHeader(line)) {
                repeats++;
                continue;
            }
            last = line;
            return new Row(line.number(), names, line.cells(), fault(line));
        }
        return null;
    }

    /**
     * Whether a line above the header looks like data, as happens when a file is sorted with its header. Such a line is
     * reported as a bad row, whereas a title is skipped.
     */
    private boolean looksLikeARow(Grid.Line line) {
        return line.filled() > 2 && line.extent() == names.size() && Header.countData(line) > 0;
    }

    private boolean repeatsHeader(Grid.Line line) {
        return names.size() > firstNamed + 1
                && line.cells().length >= names.size()
                && line.cells()[firstNamed] instanceof String first
                && first.endsWith(names.get(firstNamed))
                && line.texts().subList(0, line.extent()).equals(names);
    }

    private @Nullable String fault(Grid.Line line) {
        int width = line.cells().length;
        if (sheet != null || width == header.width()) {
            return null;
        }
        return "the row has " + Words.count(width, "cell") + ", not " + header.width()
                + (hasHeader() ? "" : ", one for each declared column")
                + (width > header.width() ? ". A value that holds the separator needs quotes" : "");
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public boolean hasHeader() {
        return header.line().number() > 0;
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public @Nullable String sheet() {
        return sheet;
    }

    @Override
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        long titles =
                header.above().stream().filter(line -> !looksLikeARow(line)).count();
        if (titles > 0) {
            warnings.add(file + ": passed over " + Words.count(titles, "line") + " above the header on line "
                    + header.line().number());
        }
        if (repeats > 0) {
            warnings.add(file + ": passed over " + Words.count(repeats, "repeat") + " of the header");
        }
        if (last != null && last.texts().stream().limit(firstNamed + 1L).anyMatch(TOTAL.asMatchPredicate())) {
            warnings.add(file + ":" + last.number() + ": the last row looks like a total, and was read as a row");
        }
        return warnings;
    }

    @Override
    public void close() {
        grid.close();
    }
}
