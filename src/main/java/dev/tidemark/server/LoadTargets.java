package dev.tidemark.server;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a server holds under overload, by adapting how much each input may append. Null means no such target.
 *
 * @param utilisation the share of the writers' time that appends may take
 * @param p99 the time within which 99% of the acknowledged appends should be committed
 */
public record LoadTargets(
        @Nullable Double utilisation, @Nullable Duration p99) {
    public static final LoadTargets NONE = new LoadTargets(null, null);

    private static final double LOWEST_UTILISATION = 0.01;
    private static final Duration SHORTEST_P99 = Duration.ofMillis(1);
    private static final Duration LONGEST_P99 = Duration.ofHours(1);
    private static final String UTILISATION_FORM = "--target-utilisation takes a number from 0.01 to 1, such as 0.7";
    private static final String P99_FORM = "--target-p99 takes a duration from 1ms to 1h, such as 500ms or 2s";

    public LoadTargets {
        if (utilisation != null && !(utilisation >= LOWEST_UTILISATION && utilisation <= 1)) {
            throw TidemarkException.input(UTILISATION_FORM + ".");
        }
        if (p99 != null && (p99.compareTo(SHORTEST_P99) < 0 || p99.compareTo(LONGEST_P99) > 0)) {
            throw TidemarkException.input(P99_FORM + ".");
        }
    }

    /** Reads the values of the two flags. A flag that was not given is null. */
    public static LoadTargets parse(@Nullable String utilisation, @Nullable String p99) {
        return new LoadTargets(
                utilisation == null ? null : parseUtilisation(utilisation), p99 == null ? null : parseP99(p99));
    }

    private static double parseUtilisation(String text) {
        if (!text.matches("\\d*\\.?\\d+")) {
            throw TidemarkException.input(UTILISATION_FORM + ", not " + Words.quote(text) + ".");
        }
        return Double.parseDouble(text);
    }

    private static Duration parseP99(String text) {
        long micros = Micros.parseDuration(text)
                .orElseThrow(() -> TidemarkException.input(P99_FORM + ", not " + Words.quote(text) + "."));
        return Duration.of(micros, ChronoUnit.MICROS);
    }

    boolean isEmpty() {
        return utilisation == null && p99 == null;
    }

    /** Infinite if there is no such target. */
    double p99Seconds() {
        return p99 == null ? Double.POSITIVE_INFINITY : (double) p99.toNanos() / 1e9;
    }
}
