package dev.tidemark.ingest.file;

import dev.tidemark.definition.FileSettings;
import dev.tidemark.ingest.value.Dates;
import dev.tidemark.ingest.value.Limits;
import dev.tidemark.ingest.value.Numbers;
import dev.tidemark.ingest.value.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The line that names a table's columns.
 *
 * @param score how well it fits: the number of wanted names that it has or, if none are wanted, roughly the number of
 *     cells in the table that it heads
 * @param width the number of cells in a row, which exceeds the number of names if lines end with a separator
 * @param above the lines before it that are not empty
 */
record Header(Grid.Line line, int score, int width, List<Grid.Line> above) {
    private static final int WIDTH_ROWS = 50;
    /** The lines that are needed to find a header. */
    static final int SAMPLE_ROWS = Limits.HEADER_ROWS + WIDTH_ROWS;

    /** The first line with most of the wanted names; if none are wanted, the first that is shaped like a header. */
    private static Optional<Header> find(List<Grid.Line> sample, List<String> wanted) {
        int best = -1;
        int bestScore = -1;
        for (int i = 0; i < Math.min(sample.size(), Limits.HEADER_ROWS); i++) {
            int score = wanted.isEmpty()
                    ? shapeScore(sample, i)
                    : new ColumnNames(sample.get(i).texts()).count(wanted);
            if (score > bestScore) {
                best = i;
                bestScore = score;
            }
            if (wanted.isEmpty() ? score > 0 : score == wanted.size()) {
                break;
            }
        }
        return best < 0
                ? Optional.empty()
                : Optional.of(new Header(sample.get(best), bestScore, width(sample, best), sample.subList(0, best)));
    }

    /**
     * Makes up the header of a table that has none, as line 0. It has the wanted names or, if none are wanted, one for
     * each cell of the longest line. Its score rises with the share of lines that have a cell for each name.
     */
    private static Optional<Header> assume(List<Grid.Line> sample, List<String> wanted) {
        if (sample.isEmpty() && wanted.isEmpty()) {
            return Optional.empty();
        }
        List<String> names = wanted.isEmpty()
                ? IntStream.rangeClosed(
                                1,
                                sample.stream()
                                        .mapToInt(Grid.Line::extent)
                                        .max()
                                        .orElse(0))
                        .mapToObj(number -> "column_" + number)
                        .toList()
                : wanted;
        Grid.Line line = new Grid.Line(0, names.toArray());
        long fitting = sample.stream()
                .filter(row -> row.extent() <= names.size() && row.cells().length >= names.size())
                .count();
        int score = wanted.isEmpty()
                ? (names.size() > 1 && 2 * fitting > sample.size() ? 2 : 1)
                : (int) (names.size() * fitting / Math.max(1, sample.size()));
        List<Grid.Line> lines = Stream.concat(Stream.of(line), sample.stream()).toList();
        return Optional.of(new Header(line, score, width(lines, 0), List.of()));
    }

    static Optional<Header> of(List<Grid.Line> sample, FileSettings settings, List<String> wanted) {
        return settings.hasHeader() ? find(sample, wanted) : assume(sample, wanted);
    }

    /**
     * Scores how much a line looks like a header, or returns 0 if it cannot be one. A header has a name above every
     * filled cell of at least half the rows, except in the first column, which may be an unnamed index. It holds no
     * dates, and no numbers other than years.
     */
    private static int shapeScore(List<Grid.Line> sample, int index) {
        Grid.Line line = sample.get(index);
        List<Grid.Line> below = sample.subList(index + 1, sample.size());
        long covered = below.stream().filter(row -> isNamedBy(row, line)).count();
        boolean isUnsplit = line.filled() == 1 && line.texts().get(0).matches("(?s)# .*|.*[,;\\t|].*");
        long years = line.texts().stream()
                .filter(text -> text.matches("(19|20)\\d\\d"))
                .count();
        if (isUnsplit || 2 * covered < below.size() || countData(line) > years || years == line.filled()) {
            return 0;
        }
        long aligned = below.stream()
                .filter(row -> row.extent() <= line.cells().length && row.cells().length >= line.extent())
                .count();
        return line.filled() == 1 ? 1 : (int) (line.filled() * (1 + aligned));
    }

    private static boolean isNamedBy(Grid.Line row, Grid.Line header) {
        return IntStream.range(1, row.cells().length)
                .noneMatch(i -> row.cells()[i] != null && (i >= header.cells().length || header.cells()[i] == null));
    }

    /** The cells that are numbers or dates. */
    static long countData(Grid.Line line) {
        return line.texts().stream()
                .map(Spelling::plain)
                .filter(text ->
                        !Numbers.read(text).isEmpty() || !Dates.read(text).isEmpty())
                .count();
    }

    /**
     * The number of cells that each row must have. It is the header's, unless 90% of the rows agree on a count that
     * differs only by empty cells at the end. A single row with an extra empty cell is still a bad row, because an
     * unquoted separator in one of its values would look the same.
     */
    private static int width(List<Grid.Line> sample, int index) {
        Grid.Line header = sample.get(index);
        List<Grid.Line> below = sample.subList(index + 1, sample.size());
        Map<Integer, Integer> votes = new TreeMap<>();
        below.stream()
                .filter(row -> row.extent() <= header.extent() && row.cells().length >= header.extent())
                .forEach(row -> votes.merge(row.cells().length, 1, Integer::sum));
        return votes.entrySet().stream()
                .filter(vote -> vote.getValue() > 1 && 10L * vote.getValue() >= 9L * below.size())
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(header.cells().length);
    }
}
