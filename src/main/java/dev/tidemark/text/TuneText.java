package dev.tidemark.text;

import dev.tidemark.TidemarkException;
import dev.tidemark.audit.Trial;
import dev.tidemark.audit.TuneCurve;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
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
    private static final int MOST_NAMED = 3;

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
        List<String> headings = new ArrayList<>(List.of("delay", "allowed"));
        if (showsIdle()) {
            headings.add("idle");
        }
        headings.add("rows refused");
        if (hasWindows()) {
            headings.addAll(List.of("windows corrected", "median wait", "p95 wait"));
        }
        return headings;
    }

    /** Whether any trial has another {@code idle} than the pipeline. */
    public boolean showsIdle() {
        return !curve.trials().stream().allMatch(curve::hasOwnIdle);
    }

    public List<String> settings(Trial trial) {
        return Stream.of(trial.delay(), trial.allowed(), trial.idle())
                .limit(showsIdle() ? 3 : 2)
                .map(Micros::formatDuration)
                .toList();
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

    /** Whether a trial is the applied one, and whether it is the suggested one or no candidate. */
    public List<String> notes(Trial trial) {
        return Stream.of(
                        curve.isApplied(trial) ? "applied" : "",
                        suggestion().equals(Optional.of(trial)) ? "suggested" : "",
                        trial.isCandidate() ? "" : trial.stall() == null ? "too little decided" : "stalled")
                .filter(note -> !note.isEmpty())
                .toList();
    }

    /** Says what a wait is, if the figures have any. */
    public Optional<String> legend() {
        return Optional.of("A wait runs from a window's end to its first publication, in "
                        + (curve.waitsByArrival() ? "arrival" : "event") + " time.")
                .filter(legend -> hasWindows());
    }

    /** Why a trial is no candidate, if it is none. */
    public Optional<String> objection(Trial trial) {
        Trial.Stall stall = trial.stall();
        if (stall != null) {
            return Optional.of("the watermark stood still for " + Words.count(stall.rows(), "row") + ", while "
                    + firstFew(stall.silent()) + " sent nothing");
        }
        return Optional.of("the watermark never passed " + (hasWindows() ? "the windows of " : "")
                        + Words.number(trial.pending()) + " of " + Words.count(trial.rows(), "row"))
                .filter(objection -> !trial.isCandidate());
    }

    static String firstFew(List<String> names) {
        return String.join(", ", names.subList(0, Math.min(names.size(), MOST_NAMED)))
                + (names.size() > MOST_NAMED ? " and " + Words.number(names.size() - MOST_NAMED) + " more" : "");
    }

    /** A paragraph for each kind of trial that is no candidate, with the first such trial as its example. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        curve.trials().stream()
                .filter(trial -> trial.stall() != null)
                .findFirst()
                .ifPresent(trial -> warnings.add(
                        "A stalled trial is no candidate, because rows cannot be late while the watermark waits. "
                                + example(trial) + " " + cureOfStall()));
        curve.trials().stream()
                .filter(trial -> trial.stall() == null && !trial.isCandidate())
                .findFirst()
                .ifPresent(trial -> warnings.add(
                        "A trial that decided too little is no candidate, because most of its rows were never put to the test. "
                                + example(trial)
                                + " The stored rows span too little time for "
                                + (hasWindows() ? "these windows and this delay" : "this delay")
                                + ", or a source is far behind the others."));
        return warnings;
    }

    private String example(Trial trial) {
        return "With " + setting(trial) + ", " + objection(trial).orElseThrow() + ".";
    }

    private String cureOfStall() {
        if (curve.arrivedAtOnce()) {
            return "'idle' cannot help, because it goes by arrival times, and these rows arrived all at once. Give the"
                    + " stream an 'arrival' column, or take a source that sends nothing out of 'sources'.";
        }
        return "With 'idle', the watermark stops waiting for a silent source."
                + (curve.trials().stream().allMatch(trial -> trial.stall() != null) ? " Try a shorter one." : "");
    }

    private String setting(Trial trial) {
        return "delay: " + Micros.formatDuration(trial.delay()) + ", allowed: " + Micros.formatDuration(trial.allowed())
                + (!showsIdle()
                        ? ""
                        : trial.idle() == Micros.FOREVER
                                ? ", no idle"
                                : ", idle: " + Micros.formatDuration(trial.idle()));
    }

    public String advice() {
        if (curve.trials().stream().noneMatch(Trial::isCandidate)) {
            return "None of these is a candidate, so there is no suggestion.";
        }
        String target = "at most " + percent(mostRefused) + " of rows refused"
                + (hasWindows() ? " and " + percent(mostCorrected) + " of windows corrected" : "");
        return suggestion()
                .map(trial -> "For " + target + ", the quickest of these is " + setting(trial) + ".")
                .orElse("None of these " + (curve.trials().stream().allMatch(Trial::isCandidate) ? "" : "candidates ")
                        + "has " + target + ". Try a longer delay or allowance.");
    }

    private static String percent(double share) {
        return BigDecimal.valueOf(share).movePointRight(2).stripTrailingZeros().toPlainString() + "%";
    }

    /** To two places, or to the first digit of a share that is smaller than that. */
    static String percent(double share, long count) {
        BigDecimal percent = BigDecimal.valueOf(share).movePointRight(2);
        int places =
                share == 0 ? 2 : Math.max(2, percent.round(new MathContext(1)).scale());
        return String.format(Locale.ROOT, "%6." + places + "f%% (%,d)", percent, count);
    }

    /** To the second, once it is that long. */
    private static String duration(@Nullable Long micros) {
        return micros == null
                ? "-"
                : Micros.formatDuration(Math.abs(micros) < Micros.SECOND ? micros : micros - micros % Micros.SECOND);
    }
}
