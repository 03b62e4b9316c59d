package dev.tidemark.ingest.draft;

import dev.tidemark.definition.InclusiveEnd;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Chooses a dimension's key, and the columns that say when its versions hold. */
final class DimensionRoles {
    private static final Pattern DATE_IN_NAME =
            Pattern.compile("(?<!\\d)(20\\d\\d)[-_]?(0[1-9]|1[0-2])[-_]?([0-3]\\d)(?!\\d)[^/]*$");

    private final InputDraft draft;
    private final Sample sample;
    private final Versioning versioning;
    private final KeyChoice choice;

    DimensionRoles(InputDraft draft, Versioning versioning) {
        this.draft = draft;
        this.versioning = versioning;
        sample = draft.sample;
        // The primary key of a history or a log is its natural key only if it includes the start.
        boolean isNatural =
                (versioning.end() == null && !versioning.isLog()) || draft.primaryKey.contains(versioning.start());
        choice = new KeyChoice(
                draft.name,
                sample,
                versioning,
                draft.primaryKey.stream()
                        .filter(column -> isNatural && !column.equals(versioning.start()))
                        .toList());
    }

    /** The day in the name of each of several files, if they all have another. They are in the order of the files. */
    static List<String> datesOfFiles(InputDraft draft) {
        List<String> dates = draft.sample.parts.stream()
                .flatMap(part -> DATE_IN_NAME.matcher(part.name()).results().limit(1))
                .map(date -> date.group(1) + "-" + date.group(2) + "-" + date.group(3))
                .distinct()
                .toList();
        return dates.size() > 1 && dates.size() == draft.sample.parts.size() ? dates : List.of();
    }

    /** The time of which each file is a snapshot, if their names say so. */
    List<String> snapshotTimes() {
        return versioning.kind() == Versioning.Kind.NONE ? datesOfFiles(draft) : List.of();
    }

    boolean looksLikeHistory() {
        return choice.looksLikeHistory();
    }

    List<Profile> key() {
        return choice.key();
    }

    /** The columns that are worth looking up. */
    List<Profile> values() {
        return sample.columns().stream()
                .filter(column -> sample.isPayload(column)
                        && !versioning.has(column)
                        && !key().contains(column)
                        && column.values() > 0)
                .filter(column ->
                        versioning.start() == null || !Vocabulary.SURROGATE.has(column.name()) || column.repeats() != 0)
                .filter(column -> !Vocabulary.UPDATED.has(column.name()))
                .toList();
    }

    void write(boolean wasAskedFor) {
        Profile start = versioning.start();
        if (!wasAskedFor && start == null && sample.times().findAny().isEmpty()) {
            draft.note(
                    "No column was read as a time. If one is, give it a type and a 'format', and make this a stream.");
        } else if (!wasAskedFor && start != null && !Vocabulary.START.has(start.name())) {
            draft.note("Also considered: a stream with the time " + start.name()
                    + ". But its rows seem to say what holds from then on.");
        }
        writeKey();
        boolean needsRemovals = draft.table != null
                ? versioning.end() == null && !versioning.isLog()
                : versioning.kind() == Versioning.Kind.SNAPSHOTS
                        || !snapshotTimes().isEmpty();
        if (start != null) {
            draft.role("valid_from: " + start.name() + (versioning.isLog() ? "  # when the change was made" : ""));
            draft.considered(sample.times()
                    .filter(column ->
                            !column.equals(start) && !column.equals(versioning.end()) && sample.isAlwaysThere(column))
                    .map(Profile::name)
                    .toList());
        } else if (needsRemovals) {
            draft.role("valid_from: "
                    + (draft.table != null
                            ? draft.addColumn("valid_from", Type.TIMESTAMP, "when a capture first saw this version")
                            : draft.addColumn(
                                    "valid_from",
                                    Type.DATE,
                                    "set by 'load --snapshot', from the day in each file's name")));
        }
        if (versioning.end() != null) {
            writeEnd(versioning.end());
        }
        LogRoles log = new LogRoles(draft, versioning);
        if (choice.usesVersion()) {
            log.version()
                    .ifPresent(version ->
                            draft.role("version: " + version + "  # of rows with one key and start, the highest wins"));
        } else if (start != null && versioning.end() != null && draft.table == null && choice.losesVersions()) {
            String hasLength = "coalesce(\"" + versioning.end().name() + "\" "
                    + (inclusiveEnd(versioning.end()).isPresent() ? ">=" : ">") + " \"" + start.name()
                    + "\", true)::integer";
            draft.role("version: "
                    + choice.serialNumber()
                            .map(Profile::name)
                            .orElseGet(() -> draft.addComputed("has_length", Type.INTEGER, hasLength))
                    + "  # keeps a version of no length from replacing the one after it");
        }
        log.deleted()
                .or(() -> needsRemovals
                        ? Optional.of(draft.addColumn(
                                "deleted",
                                Type.BOOLEAN,
                                "set by a " + (draft.table != null ? "capture" : "load") + " when the key has gone"))
                        : Optional.empty())
                .ifPresent(deleted -> draft.role("deleted: " + deleted));
        if (versioning.kind() == Versioning.Kind.SNAPSHOTS) {
            draft.fileSetting("snapshot: true  # each time lists every key, and those that it lacks end then");
        }
        if (draft.table != null) {
            writeCapture(new CaptureRoles(draft, draft.table));
        }
    }

    private void writeKey() {
        key().forEach(sample::keepWhenDeleted);
        long ties = choice.result().ties();
        String rule = versioning.operation() != null
                ? "inserted while it exists"
                : versioning.start() == null
                        ? "repeated"
                        : "repeated with one start" + (versioning.end() == null ? "" : " and a length");
        String verdict = ties > 0
                ? "check this: in " + Words.count(ties, "row") + " it is " + rule + ", and the later row wins"
                : key().isEmpty()
                        ? "none: every row is a version of one thing"
                        : "what lookups match on; in " + Words.count(choice.rowsChecked(), "row") + " it is never "
                                + rule;
        draft.role("key: " + key().stream().map(Profile::name).toList() + "  # " + verdict);
        draft.considered(choice.considered());
        if (ties > 0) {
            draft.warn("no columns of " + draft.name + " tell all its rows apart. Check its 'key'");
        }
    }

    private Optional<InclusiveEnd> inclusiveEnd(Profile end) {
        return choice.result().inclusiveEnd().map(found -> end.type() == Type.DATE ? InclusiveEnd.DAY : found);
    }

    private void writeEnd(Profile end) {
        draft.role("valid_to: " + end.name() + "  # an end that is empty, zero or in the year 9999 is open");
        KeyTrial.Result result = choice.result();
        Optional<InclusiveEnd> step = inclusiveEnd(end);
        if (step.isPresent()) {
            draft.role("inclusive_end: " + Words.of(step.get()) + "  # versions end one " + Words.of(step.get())
                    + " before the next begins");
        } else if (result.meets() == 0 && end.type() == Type.DATE) {
            draft.note("inclusive_end: day  # set it if an end is the last valid day; these rows do not show");
        }
    }

    private void writeCapture(CaptureRoles capture) {
        Profile start = versioning.start();
        if (start != null && versioning.end() == null && (versioning.isLog() || key().isEmpty())) {
            capture.ofGrowingTable(start);
            return;
        }
        capture.begin();
        if (versioning.end() != null) {
            draft.role("  # mirror: true  # set it to withdraw the versions that the table no longer has");
        }
    }
}
