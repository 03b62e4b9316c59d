package dev.tidemark.text;

import static java.util.stream.Collectors.joining;

import dev.tidemark.audit.Diff;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.LoadDifference;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Pipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The wording of a diff.
 *
 * @param arrow what stands between an old value and a new one
 */
public record DiffText(Diff diff, String arrow) {
    private static final int LOADS_NAMED = 10;

    /** One way in which the two runs' cuts differ. */
    public record CutChange(String subject, String change) {}

    /** What the rows of the diff are. */
    public String noun() {
        return diff.after().pipeline().windowing().isPresent() ? "window" : "row";
    }

    public String headline() {
        Run before = diff.before().run();
        Run after = diff.after().run();
        return "Runs " + before.id() + " and " + after.id() + " of " + after.pipeline() + " " + verdict();
    }

    /** The end of a sentence about the two runs. */
    public String verdict() {
        if (diff.isEqual() && diff.isFiltered()) {
            return "do not differ in the chosen " + noun() + "s.";
        }
        if (diff.isEqual()) {
            return "have equal " + noun() + "s"
                    + (Objects.equals(
                                    diff.before().run().fingerprint(),
                                    diff.after().run().fingerprint())
                            ? ", and the same fingerprint."
                            : ". Their fingerprints, which cover more, differ.");
        }
        return "differ in " + Words.count(diff.rows().count(), (diff.isFiltered() ? "chosen " : "") + noun()) + ": "
                + diff.changes().entrySet().stream()
                        .map(change -> Words.number(change.getValue()) + " " + change.getKey())
                        .collect(joining(", ", "", "."));
    }

    /** Says why the events that were asked for stop short of the first pipeline of a chain, if they do. */
    public Optional<String> endOfTrail() {
        List<Pipeline> chain =
                diff.after().version().definition().chainOf(diff.after().pipeline());
        int unlisted = chain.size() - 1 - diff.upstream().size();
        return diff.events() == null || diff.isEqual() || unlisted == 0
                ? Optional.empty()
                : Optional.of(
                        "The events in " + chain.get(unlisted - 1).name()
                                + " are not listed, because the two runs did not both read it with the same groups, or because this role may not read it.");
    }

    public List<CutChange> cutChanges() {
        Run before = diff.before().run();
        Run after = diff.after().run();
        List<CutChange> changes = new ArrayList<>();
        diff.inputs()
                .forEach(input -> changes.add(new CutChange(
                        input.input(), change(Words.number(input.oldRows()), Words.count(input.newRows(), "row")))));
        for (LoadDifference load : diff.batches().stream().limit(LOADS_NAMED).toList()) {
            String origin =
                    load.file() == null ? "inserted" : "load " + load.loadId() + ", " + Words.printable(load.file());
            changes.add(new CutChange(
                    load.voided()
                            ? "voided in run " + (load.inNew() ? before : after).id()
                            : "only in run " + (load.inNew() ? after : before).id(),
                    Words.count(load.rows(), "row") + " of " + load.input() + " (" + origin + ")"));
        }
        if (diff.batches().size() > LOADS_NAMED) {
            changes.add(new CutChange(
                    "not listed",
                    Words.count(diff.batches().size() - LOADS_NAMED, "more load")
                            + ", which 'tidemark diff --json' lists"));
        }
        if (before.cut().until() != after.cut().until()) {
            changes.add(new CutChange("until", change(until(before), until(after))));
        }
        if (before.finish() != after.finish()) {
            changes.add(new CutChange("finish", change(before.finish(), after.finish())));
        }
        return changes;
    }

    /** The name of a row of {@code diff_events}: an upstream's row, an event's id, or else its {@code _seq}. */
    public static String eventName(QueryResult.Row event) {
        return UpstreamText.rowName(event)
                .orElseGet(() -> Objects.requireNonNullElse(event.get("_event_id"), "_seq " + event.get("_seq")));
    }

    /** For a row of {@code diff_events} that blames a lookup: each column of the dimension that differs, with both values. */
    public String versionChange(QueryResult.Row event) {
        String was = event.get("_old_version");
        String now = event.get("_new_version");
        if (was == null || now == null) {
            return change(
                    version(was, event.get("_old_outcome"), diff.before().run()),
                    version(now, event.get("_new_outcome"), diff.after().run()));
        }
        JsonNode before = JsonMapper.shared().readTree(was);
        JsonNode after = JsonMapper.shared().readTree(now);
        return after.propertyNames().stream()
                .filter(name -> !name.startsWith("_") && !after.path(name).equals(before.path(name)))
                .map(name -> name + " " + change(plain(before.path(name)), plain(after.path(name))))
                .collect(joining(", "));
    }

    /** Runs of the first release kept no versions for the events that they stopped, so there only the outcome is certain. */
    private static String version(@Nullable String json, @Nullable String outcome, Run run) {
        if (json != null) {
            JsonNode found = JsonMapper.shared().readTree(json);
            return found.has("_seq") ? "_seq " + found.path("_seq") : "event_time " + plain(found.path("event_time"));
        }
        boolean foundNothing = switch (String.valueOf(outcome)) {
            case "accepted", "backfilled", "late" -> true;
            case "filtered", "invalid" -> run.keepsStoppedLookups();
            default -> false;
        };
        return foundNothing ? "no match" : String.valueOf(outcome);
    }

    private String change(Object was, Object now) {
        return was + " " + arrow + " " + now;
    }

    private static String until(Run run) {
        return run.cut().until() == Micros.FOREVER
                ? "(not set)"
                : Micros.toInstant(run.cut().until()).toString();
    }

    static String plain(JsonNode value) {
        return value.isString() ? value.asString().replace("+00:00", "Z") : value.isNull() ? "NULL" : value.toString();
    }
}
