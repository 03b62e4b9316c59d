package dev.tidemark.ingest.draft;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.DatePattern;
import dev.tidemark.definition.FileSettings;
import java.time.DateTimeException;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the date pattern with a two-digit year that fits all of a column's values. */
final class ShortYears {
    /** The drafted pivot, under which two digits stand for 1950 to 2049. */
    static final int PIVOT = 1950;

    private static final String CLOCK = "[ H:mm[:ss]]";
    private static final Map<String, DateTimeFormatter> PATTERNS = Stream.of(
                    "d-MMM-yy", "d MMM yy", "d.M.yy", "d/M/yy", "M/d/yy")
            .collect(Collectors.toMap(date -> date, date -> DatePattern.compile(date + CLOCK, PIVOT)));

    private final Set<String> fitting = new HashSet<>(PATTERNS.keySet());
    private boolean hasClock;

    /** Without a month's name, such a text may as well be a version number, so the column must be named like a time. */
    ShortYears(boolean isNamedLikeATime, FileSettings.@Nullable DateOrder order) {
        fitting.removeIf(date -> !date.contains("MMM")
                && (!isNamedLikeATime
                        || (order != null && date.startsWith("d") != (order == FileSettings.DateOrder.DMY))));
    }

    void add(String plain) {
        if (!fitting.isEmpty()) {
            fitting.removeIf(date -> !fits(requireNonNull(PATTERNS.get(date)), plain));
            hasClock |= plain.contains(":");
        }
    }

    private static boolean fits(DateTimeFormatter pattern, String plain) {
        try {
            return pattern.parse(plain).isSupported(ChronoField.EPOCH_DAY);
        } catch (DateTimeException other) {
            return false;
        }
    }

    Optional<String> pattern() {
        return fitting.stream()
                .filter(date -> fitting.size() == 1)
                .findFirst()
                .map(date -> hasClock ? date + CLOCK : date);
    }

    boolean isAmbiguous() {
        return fitting.size() > 1;
    }

    boolean hasClock() {
        return hasClock;
    }
}
