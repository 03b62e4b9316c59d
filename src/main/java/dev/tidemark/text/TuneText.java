package dev.tidemark.text;

import dev.tidemark.TidemarkException;
import dev.tidemark.audit.Trial;
import dev.tidemark.audit.TuneCurve;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The wording of a tuning curve, against a target.
 *
 * @param mostRefused the highest share of rows that may be refused
 * @param mostCorrected the highest share of windows that may be corrected
 */
public record TuneText(TuneCurve curve, double mostRefused, double mostCorrected) {
    public static final String DEFAULT_MAX_REFUSED = "0.1%";
    public static final String DEFAULT_MAX_CORRECTED = "5%";

    /** Reads a target as the user wrote it. */
    public static double share(String percent) {
        if (!percent.matches("(100|\\d?\\d(\\.\\d+)?)%")) {
            throw TidemarkException.input(
                    Words.quote(percent) + " is no percentage. Write one from 0% to 100%, like 0.5%.");
        }
        return new BigDecimal(percent.replace("%", "")).movePointLeft(2).doubleValue();
    }

    public boolean hasWindows() {
        return curve.pipeline().windowing().isPresent();
    }

    public Optional<Trial> suggestion() {
        return curve.suggestion(mostRefused, mostCorrected);
    }

    /** The headings of {@link #settings} and then of {@link #figures}. */
    public List<String> headings() {
        return hasWindows()
                ? List.of("delay", "allowed", "rows refused", "windows corrected", "median wait", "p95 wait")
                : List.of("delay", "allowed", "rows refused");
    }

    public List<String> settings(Trial trial) {
        return List.of(Micros.formatDuration(trial.delay()), Micros.formatDuration(trial.allowed()));
    }

    public List<String> figures(Trial trial) {
        String refused = percent(trial.refusedShare(), trial.refused());
        return hasWindows()
                ? List.of(
                        refused,
                        percent(trial.correctedShare(), trial.corrected()),
                        duration(trial.medianWait()),
                        duration(trial.p95Wait()))
                : List.of(refused);
    }

    /** Whether a trial is the applied one, the suggested one, both or neither. */
    public List<String> notes(Trial trial) {
        return Stream.of(
                        curve.isApplied(trial) ? "applied" : "",
                        suggestion().equals(Optional.of(trial)) ? "suggested" : "")
                .filter(note -> !note.isEmpty())
                .toList();
    }

    /** Says what a wait is, if the figures have any. */
    public Optional<String> legend() {
        return Optional.of("A wait runs from a window's end to its first publication, in "
                        + (curve.waitsByArrival() ? "arrival" : "event") + " time.")
                .filter(legend -> hasWindows());
    }

    public String advice() {
        String target = "at most " + percent(mostRefused) + " of rows refused"
                + (hasWindows() ? " and " + percent(mostCorrected) + " of windows corrected" : "");
        return suggestion()
                .map(trial ->
                        "For " + target + ", the quickest of these is delay: " + Micros.formatDuration(trial.delay())
                                + ", allowed: " + Micros.formatDuration(trial.allowed()) + ".")
                .orElse("None of these has " + target + ". Try a longer delay or allowance.");
    }

    private static String percent(double share) {
        return BigDecimal.valueOf(share).movePointRight(2).stripTrailingZeros().toPlainString() + "%";
    }

    private static String percent(double share, long count) {
        return String.format(Locale.ROOT, "%6.2f%% (%,d)", 100 * share, count);
    }

    /** To the second, once it is that long. */
    private static String duration(@Nullable Long micros) {
        return micros == null
                ? "-"
                : Micros.formatDuration(Math.abs(micros) < Micros.SECOND ? micros : micros - micros % Micros.SECOND);
    }
}
