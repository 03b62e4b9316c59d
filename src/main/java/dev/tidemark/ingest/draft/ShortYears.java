package dev.tidemark.ingest.draft;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.DatePattern;
import dev.tidemark.definition.FileSettings;
import java.time.DateTimeException;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the date pattern with a two-digit year that fits all of a column's values. */
final class ShortYears {
    /** The drafted pivot, under which two digits stand for 1950 to 2049. */
    static final int PIVOT = 1950;

    /** No time of day, the usual one, and Oracle's. */
    private static final List<String> CLOCKS = List.of("", " H:mm[:ss]", " hh.mm.ss[.SSSSSSSSS][.SSSSSS] a");

    private static final Map<String, DateTimeFormatter> PATTERNS = Stream.of(
                    "d-MMM-yy", "d MMM yy", "d.M.yy", "d/M/yy", "M/d/yy", "yy/MM/dd")
            .flatMap(date -> CLOCKS.stream().map(clock -> date + clock))
            .collect(Collectors.toMap(pattern -> pattern, pattern -> DatePattern.compile(pattern, PIVOT)));

    private final Set<String> fitting = new TreeSet<>(PATTERNS.keySet());
    private boolean hasValues;

    /** Without a month's name, such a text may as well be a version number, so the column must be named like a time. */
    ShortYears(boolean isNamedLikeATime, FileSettings.@Nullable DateOrder order) {
        fitting.removeIf(date -> !date.contains("MMM")
                && (!isNamedLikeATime
                        || (order != null && !date.startsWith(order == FileSettings.DateOrder.DMY ? "d" : "M"))));
    }

    void add(String plain) {
        if (!fitting.isEmpty()) {
            fitting.removeIf(date -> !fits(requireNonNull(PATTERNS.get(date)), plain));
            hasValues = true;
        }
    }

    private static boolean fits(DateTimeFormatter pattern, String plain) {
        try {
            return pattern.parse(plain).isSupported(ChronoField.EPOCH_DAY);
        } catch (DateTimeException other) {
            return false;
        }
    }

    /** The one pattern that fits. */
    Optional<String> pattern() {
        return fitting.stream().filter(any -> hasValues && fitting.size() == 1).findFirst();
    }

    /** The patterns that fit, if there are several. */
    Set<String> rivals() {
        return hasValues && fitting.size() > 1 ? fitting : Set.of();
    }
}
