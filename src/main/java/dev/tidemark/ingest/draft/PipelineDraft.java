package dev.tidemark.ingest.draft;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Drafts a first pipeline for a stream. It counts events by window, and never refuses a row as late. */
final class PipelineDraft {
    private static final long HOUR = 3600 * Micros.SECOND;
    private static final double ON_TIME = 0.99;
    final String name;
    private final InputDraft stream;
    private final SampleLoad trial;
    private final String window;
    private final List<LookupDraft> lookups = new ArrayList<>();

    PipelineDraft(InputDraft stream, Input input, SampleLoad trial, Set<String> taken) {
        this.stream = stream;
        this.trial = trial;
        boolean isDaily = ((EventStream) input).time().type() == Type.DATE || trial.span() > 3 * Micros.DAY;
        String unit = isDaily ? "day" : trial.span() > 2 * HOUR || trial.span() == 0 ? "hour" : "minute";
        window = isDaily ? "{type: calendar, unit: day, zone: UTC}" : "{type: tumbling, size: 1" + unit.charAt(0) + "}";
        String wish = stream.name + "_per_" + unit;
        name = taken.add(wish) ? wish : Quoting.name(wish, wish, taken);
    }

    /** Adds the lookup of a dimension, if the stream has its key. Returns whether it has. */
    boolean lookUp(InputDraft dimension, DimensionRoles roles) {
        LookupDraft lookup = new LookupDraft(stream, dimension, roles);
        lookups.add(lookup);
        return lookup.isPossible();
    }

    String yaml() {
        Sample sample = stream.sample;
        Optional<Profile> group = sample.columns().stream()
                .filter(column -> column.type() == Type.TEXT
                        && column.distinct() > 1
                        && !column.isClock()
                        && !Vocabulary.OPERATION.has(column.name())
                        && sample.isPayload(column))
                .filter(column -> column.distinct() <= Math.min(Profile.FEW_VALUES, column.values() / 2))
                .findFirst();
        Optional<Profile> measure = sample.columns().stream()
                .filter(column -> column.type().isNumber() && !Vocabulary.ID.has(column.name()))
                .filter(column -> Vocabulary.MEASURE.has(column.name()))
                .min(Comparator.comparing(column -> column.type() == Type.INTEGER));
        return "  " + name + ":\n    from: " + stream.name + lookups() + softDeletion() + "\n    # " + disorder()
                + "\n    watermark: {delay: "
                + Micros.formatDuration(trial.lag(ON_TIME)) + "}\n    window: " + window + "\n"
                + group.map(column -> "    group_by: [" + column.name() + "]\n").orElse("")
                + "    aggregates:\n      " + sample.newName("events") + ": count\n"
                + measure.map(column ->
                                "      " + sample.newName("sum_" + column.name()) + ": sum(" + column.name() + ")\n")
                        .orElse("")
                + "    late: {allowed: forever}  # a late row corrects its window; a duration, such as 1h, closes it\n";
    }

    private String lookups() {
        String items = lookups.stream()
                .filter(LookupDraft::isPossible)
                .map(lookup -> "\n      - " + lookup.yaml())
                .collect(joining());
        return (items.isEmpty()
                        ? ""
                        : "\n    lookups:  # the view 'enriched' shows each row with the values that held at its time"
                                + items)
                + lookups.stream()
                        .filter(lookup -> !lookup.isPossible())
                        .map(lookup -> "\n    # " + lookup.obstacle())
                        .collect(joining());
    }

    private String softDeletion() {
        return stream.sample.columns().stream()
                .filter(column -> column.name().matches("deleted_(at|on)"))
                .findFirst()
                .map(column -> "\n    # where: " + column.name()
                        + " is null  # without this, rows that are marked as deleted still count")
                .orElse("");
    }

    private String disorder() {
        if (trial.lag(1) == 0) {
            return "No row is out of time order, so no window needs to wait.";
        }
        return "99% of the rows are at most " + Micros.formatDuration(trial.lag(ON_TIME))
                + " behind the latest time before them, and all at most " + Micros.formatDuration(trial.lag(1)) + "."
                + (trial.lag(0.5) > trial.span() / 4 && trial.lag(0.5) > 0
                        ? "\n    # That is so much of their span that they are probably not in the order of their arrival."
                        : "");
    }
}
