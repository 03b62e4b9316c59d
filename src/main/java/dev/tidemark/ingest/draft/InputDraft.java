package dev.tidemark.ingest.draft;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the roles of a sample's columns, and writes the input's YAML. */
final class InputDraft {
    private static final String VALID_FROM = "(valid|effective)_(from|since|date|at)";
    private static final String VALID_TO = "(valid|effective)_(to|until)";
    private static final String UPDATED = "(last_?|date_)?(updated?|modified|changed|edited)(_?(at|on|date|time|ts))?";
    private static final String NOT_THE_EVENT = ".*(receiv|arriv|ingest|load|updat|modif|birth|expir|due|end).*";

    final String name;
    final Sample sample;
    private final @Nullable Capture table;
    private final List<Profile> primaryKey;
    private final @Nullable Profile time;
    private final List<String> roles = new ArrayList<>();
    private final List<String> addedColumns = new ArrayList<>();

    InputDraft(String name, Sample sample, boolean asDimension, @Nullable Capture table, List<String> keyHeaders) {
        this.name = name;
        this.sample = sample;
        this.table = table;
        primaryKey = sample.columns().stream()
                .filter(column -> keyHeaders.contains(column.header))
                .toList();
        time = asDimension || timeNamed(VALID_FROM).isPresent()
                ? null
                : eventTime().orElse(null);
        if (time != null) {
            streamRoles(time);
        } else {
            dimensionRoles(asDimension);
        }
    }

    boolean isStream() {
        return time != null;
    }

    private Stream<Profile> times() {
        return sample.columns().stream().filter(column -> column.type().isTime());
    }

    private Optional<Profile> timeNamed(String pattern) {
        return times().filter(column -> column.name.matches(pattern)).findFirst();
    }

    /**
     * Guesses the event time among the time columns that at least half the rows fill. It prefers, in this order, a name
     * unlike {@code updated_at} or {@code received_at}, a column that is 95% filled, and a timestamp over a date.
     */
    private Optional<Profile> eventTime() {
        return times().filter(column -> 2 * column.values() >= sample.rows())
                .min(Comparator.comparing((Profile column) -> column.name.matches(NOT_THE_EVENT))
                        .thenComparing(column -> 20 * column.values() < 19 * sample.rows())
                        .thenComparing(column -> column.type() == Type.DATE));
    }

    private void streamRoles(Profile eventTime) {
        Optional<Profile> named =
                sample.columns().stream().filter(this::isOwnId).findFirst();
        if (primaryKey.size() == 1) {
            roles.add("id: " + primaryKey.get(0).name + "  # the primary key");
        } else if (named.isPresent() && named.get().repeats() == 0) {
            roles.add("id: " + named.get().name + "  # a row that repeats an id is left out as a duplicate");
        } else if (named.isPresent() && named.get().repeats() > 0) {
            roles.add("# id: " + named.get().name + "  # would leave out "
                    + Words.count(named.get().repeats(), "row") + " as duplicates; set it if that is what they are");
            roles.add("# changes: true  # with an id, a later row replaces the earlier one instead");
        } else {
            roles.add("# id: COLUMN  # set it to leave out rows that repeat an id");
        }
        roles.add("time: " + eventTime.name + "  # when the event happened");
        times().filter(column -> column.name.matches(".*(receiv|arriv|ingest).*") && !column.equals(eventTime))
                .findFirst()
                .ifPresent(column ->
                        roles.add("# arrival: " + column.name + "  # to replay in this order, not as stored"));
        if (table != null) {
            Optional<Profile> updated = timeNamed(UPDATED);
            if (updated.isPresent()
                    && (primaryKey.size() == 1
                            || named.filter(id -> id.repeats() == 0).isPresent())) {
                changingTableRoles(table, updated.get());
            } else {
                roles.add("# Edits and deletions in the table will not be seen, as it has no "
                        + (updated.isPresent() ? "id of one column." : "column like updated_at."));
                roles.add(
                        "# To follow them, give the stream an id and 'changes', and set 'full_every' under 'capture'.");
                growingTableRoles(table, eventTime);
            }
        }
    }

    private void growingTableRoles(Capture source, Profile eventTime) {
        Optional<Profile> serial = primaryKey.stream()
                .filter(column -> primaryKey.size() == 1 && column.type() == Type.INTEGER)
                .findFirst();
        Profile cursor = serial.or(() -> timeNamed("(created|inserted|received)(_at|_on)?"))
                .orElse(eventTime);
        captureRoles(source);
        cursorRoles(cursor, "added");
    }

    private void changingTableRoles(Capture source, Profile updated) {
        String deleted = sample.columns().stream()
                .filter(column -> column.type() == Type.BOOLEAN && column.name.matches("(is_)?deleted"))
                .map(column -> column.name)
                .findFirst()
                .orElseGet(() -> addColumn("deleted", Type.BOOLEAN, "set by a capture when the row has gone"));
        // No version is drafted: a capture sees a table's edits in order, even one that sets the time back.
        roles.add("changes: {deleted: " + deleted + "}  # a later row replaces the one with its id");
        captureRoles(source);
        cursorRoles(updated, "added or edited");
        roles.add("  full_every: 1d  # compare the whole table, to find deletions and edits that kept their cursor");
    }

    private void cursorRoles(Profile cursor, String when) {
        roles.add("  cursor: " + cursor.name + "  # must rise as rows are " + when);
        roles.add("  overlap: " + (cursor.type() == Type.INTEGER ? "1000" : cursor.type() == Type.DATE ? "1d" : "1h")
                + "  # read again behind the cursor, for rows that commit late");
    }

    /** Whether a column seems to identify the row itself: in orders, {@code order_id} but not {@code customer_id}. */
    private boolean isOwnId(Profile column) {
        String stem = column.name.replaceFirst("_?(id|uuid|guid|no|number)$", "");
        boolean isFirst = column.equals(sample.columns().get(0));
        return !stem.equals(column.name)
                && (stem.matches("|event|message|record|row|transaction")
                        || (Profile.isIdName(column.name) && name.contains(stem.replaceFirst("y$", "")))
                        || (isFirst
                                && Profile.isIdName(column.name)
                                && column.repeats() == 0
                                && column.values() >= 1000));
    }

    private void dimensionRoles(boolean asked) {
        Optional<Profile> from = timeNamed(VALID_FROM);
        List<Profile> candidates = sample.columns().stream()
                .filter(column -> sample.isAlwaysThere(column) && column.type() != Type.JSON)
                .filter(column -> from.isPresent() ? !column.type().isTime() : column.repeats() == 0)
                .sorted(Comparator.comparing(column -> !Profile.isIdName(column.name)))
                .toList();
        List<Profile> key = primaryKey.stream()
                .filter(column -> !from.equals(Optional.of(column)))
                .toList();
        if (key.isEmpty()) {
            key = List.of(candidates.isEmpty() ? sample.columns().get(0) : candidates.get(0));
        }
        if (!asked && from.isEmpty()) {
            roles.add(
                    "# No column was read as a time. If one is, give it a type and a 'format', and make this a stream.");
        }
        roles.add("key: " + key.stream().map(column -> column.name).toList()
                + (primaryKey.isEmpty() && candidates.isEmpty()
                        ? "  # check this: no column is unique, and a later row replaces an earlier one of its key"
                        : "  # what lookups match on"));
        from.ifPresent(column -> roles.add("valid_from: " + column.name));
        Optional<Profile> to = from.flatMap(any -> timeNamed(VALID_TO));
        to.ifPresent(column -> roles.add("valid_to: " + column.name));
        if (table != null) {
            if (from.isEmpty()) {
                roles.add("valid_from: "
                        + addColumn("valid_from", Type.TIMESTAMP, "when a capture first saw this version"));
            }
            if (to.isEmpty()) {
                roles.add("deleted: " + addColumn("deleted", Type.BOOLEAN, "set by a capture when the key has gone"));
            }
            captureRoles(table);
            to.ifPresent(any ->
                    roles.add("  # mirror: true  # set it to withdraw the versions that the table no longer has"));
        }
    }

    /** Declares a column that the source lacks, and returns its name. */
    private String addColumn(String role, Type type, String meaning) {
        String column = sample.newName(role);

        addedColumns.add("  " + column + ": " + type + "  # " + meaning);
        return column;
    }

    private void captureRoles(Capture source) {
        roles.add("capture:");
        roles.add("  table: " + Quoting.yaml(source.source()));
        if (source.databaseVariable() != null) {
            roles.add("  database_env: " + Quoting.yaml(source.databaseVariable()));
        }
    }

    /** The input, with these lines under {@code file}. */
    String yaml(List<String> fileSettings) {
        List<String> lines = new ArrayList<>();
        lines.add("# From " + Words.count(sample.rows(), "row") + " of "
                + Quoting.comment(sample.parts.get(0).name())
                + (sample.parts.size() > 1 ? " and " + Words.count(sample.parts.size() - 1, "more file") : "") + ".");
        lines.addAll(roles);
        if (times().findAny().isPresent()) {
            lines.add("zone: UTC  # of dates, and of times without an offset; for example Europe/Berlin");
        }
        if (!fileSettings.isEmpty()) {
            lines.add("file:");
            fileSettings.forEach(setting -> lines.add("  " + setting));
        }
        lines.add("columns:");
        sample.columns().forEach(column -> lines.add("  " + declaration(column)));
        lines.addAll(addedColumns);
        return "  " + name + ":\n"
                + lines.stream().map(line -> "    " + line + "\n").collect(joining());
    }

    private static String declaration(Profile column) {
        String details = (column.format() == null ? "" : ", format: " + column.format())
                + (column.header.equals(column.name) ? "" : ", header: " + Quoting.yaml(column.header));
        return column.name + ": " + (details.isEmpty() ? column.type() : "{type: " + column.type() + details + "}")
                + column.remark()
                        .map(remark -> "  # " + Quoting.comment(remark))
                        .orElse("");
    }
}
