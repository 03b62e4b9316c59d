package dev.tidemark.text;

import dev.tidemark.audit.ClockSurvey;
import dev.tidemark.audit.SourceClock;
import dev.tidemark.audit.clock.ClockEstimate;
import dev.tidemark.audit.clock.Stretch;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The wording of a survey of clocks. */
public record ClockText(ClockSurvey survey) {
    public static final List<String> HEADINGS =
            List.of("source", "rows", "offset", "margin", "drift a day", "jitter", "applied", "confidence", "note");

    public static final String FOLLOWS_COLUMN =
            "the watermark follows a column, which clock_offsets does not correct, so an offset could make every row late. Correct both times at the source, or use watermark.delay instead.";

    public static List<@Nullable String> cells(SourceClock source) {
        Optional<Stretch> latest = source.estimate().latest();
        return Arrays.asList(
                source.label(),
                Words.number(source.rows()),
                latest.map(stretch -> Micros.formatDuration(stretch.offset())).orElse("-"),
                latest.map(stretch -> rough(stretch.margin())).orElse("-"),
                latest.filter(stretch -> stretch.drift() != 0)
                        .map(stretch -> (stretch.drift() > 0 ? "gains " : "loses ")
                                + rough(Math.round(Math.abs(stretch.drift()) * (double) Micros.DAY)))
                        .orElse("-"),
                latest.map(stretch -> rough(stretch.jitter())).orElse("-"),
                Micros.formatDuration(source.applied()),
                confidence(source),
                String.join("; ", notes(source)));
    }

    public static String confidence(SourceClock source) {
        return switch (source.estimate().verdict()) {
            case HIGH -> "high";
            case MEDIUM -> "medium";
            case LOW, UNSETTLED -> "low";
            case TOO_FEW_ROWS, LOADED_IN_BULK, ERRATIC -> "none";
        };
    }

    public static List<String> notes(SourceClock source) {
        List<Stretch> stretches = source.estimate().stretches();
        String reset = stretches.size() < 2
                ? ""
                : "reset " + (stretches.size() == 2 ? "" : (stretches.size() - 1) + " times, last ") + "near "
                        + Micros.toInstant(stretches.get(stretches.size() - 1).from())
                                .truncatedTo(ChronoUnit.SECONDS);
        String verdict = switch (source.estimate().verdict()) {
            case HIGH, MEDIUM -> "";
            case LOW -> "few arrivals";
            case UNSETTLED -> "its last rows do not fit";
            case TOO_FEW_ROWS -> "too few rows";
            case LOADED_IN_BULK -> "its rows arrived in bulk";
            case ERRATIC -> "its lags follow no line";
        };
        return Stream.of(verdict, reset, source.hasName() ? "" : "has no name to give an offset to")
                .filter(note -> !note.isEmpty())
                .toList();
    }

    /** What the figures mean. */
    public List<String> legend() {
        return List.of(
                "An offset is what to add to a source's own times, in place of the applied one.",
                survey.transit() == 0
                        ? "It includes the least time that a row takes to arrive, which the rows cannot tell from an offset. If you know that time, give --transit or --reference."
                        : "The quickest rows are taken to need " + Micros.formatDuration(survey.transit())
                                + " to arrive.");
    }

    /** What the offsets cannot be trusted for. {@code areConstant} says whether each source gets only one. */
    public List<String> warnings(boolean areConstant) {
        List<String> warnings = new ArrayList<>();
        if (survey.followsColumn()) {
            warnings.add(FOLLOWS_COLUMN);
        }
        about(source -> source.estimate().verdict() == ClockEstimate.Verdict.LOADED_IN_BULK)
                .ifPresent(
                        named -> warnings.add(
                                "the arrival times of " + named
                                        + " are those of a load, and say nothing about a clock. The stream needs an 'arrival' column that says when each row was first received."));
        about(source -> source.estimate().latest().isEmpty())
                .ifPresent(
                        named -> warnings.add("there is no estimate for " + named + ", so no offset changes there."));
        about(source -> confidence(source).equals("low"))
                .ifPresent(named -> warnings.add("the estimate has low confidence for " + named + "."));
        about(source -> areConstant && isUnsteady(source))
                .ifPresent(
                        named -> warnings.add(
                                "no single offset fits all the rows of " + named
                                        + ", because of a reset or a drift. With a drift, the one given fits the middle of the rows. After a reset, or a backlog that looks like one, the applied offset is kept. --csv writes offsets that follow the clock, for a dimension with 'valid_from'."));
        about(Set.copyOf(survey.disputed())::contains)
                .ifPresent(named -> warnings.add(
                        named + " share their offsets, but their estimates differ, so no offset changes there."));
        return warnings;
    }

    private static boolean isUnsteady(SourceClock source) {
        List<Stretch> stretches = source.estimate().stretches();
        return stretches.size() > 1
                || stretches.stream()
                        .anyMatch(stretch -> stretch.wander() > Math.max(stretch.jitter(), stretch.margin()));
    }

    private Optional<String> about(Predicate<SourceClock> condition) {
        List<String> labels = survey.sources().stream()
                .filter(condition)
                .map(SourceClock::label)
                .toList();
        return labels.isEmpty() ? Optional.empty() : Optional.of(TuneText.firstFew(labels));
    }

    /** To three digits. */
    private static String rough(long micros) {
        return Micros.formatDuration(
                BigDecimal.valueOf(micros).round(new MathContext(3)).longValueExact());
    }
}
