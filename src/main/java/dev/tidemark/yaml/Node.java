package dev.tidemark.yaml;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A YAML value and the line where it stands. Each reading method throws a {@link Problem} if it does not fit. */
final class Node {
    /** One key of a map with its value. */
    record Entry(Node key, Node value) {
        String name() {
            return key.text();
        }
    }

    /** Stands for a section that was left out. */
    static final Node NOTHING = scalar(Place.NOWHERE, null);

    private static final int LONGEST_NAME = 63;
    private static final Pattern NAME = Pattern.compile("[a-z_][a-z0-9_]*");

    private final Place place;
    private final boolean isQuoted;
    private final @Nullable String text;
    private final @Nullable List<Node> items;
    private final @Nullable List<Entry> entries;

    private Node(
            Place place,
            boolean isQuoted,
            @Nullable String text,
            @Nullable List<Node> items,
            @Nullable List<Entry> entries) {
        this.place = place;
        this.isQuoted = isQuoted;
        this.text = text;
        this.items = items;
        this.entries = entries;
    }

    static Node scalar(Place place, @Nullable String text) {
        return new Node(place, /* isQuoted= */ false, text, null, null);
    }

    static Node quoted(Place place, String text) {
        return new Node(place, /* isQuoted= */ true, text, null, null);
    }

    static Node list(Place place, List<Node> items) {
        return new Node(place, /* isQuoted= */ false, null, items, null);
    }

    static Node map(Place place, List<Entry> entries) {
        return new Node(place, /* isQuoted= */ false, null, null, entries);
    }

    /** A map that has this node under one key. */
    Node under(String key) {
        return map(place, List.of(new Entry(scalar(place, key), this)));
    }

    Problem problem(String message) {
        return new Problem(place, message);
    }

    Place place() {
        return place;
    }

    /** Whether YAML takes it for a text, even if it looks like a number or a boolean. */
    boolean isQuoted() {
        return isQuoted;
    }

    boolean isMap() {
        return entries != null;
    }

    boolean isList() {
        return items != null;
    }

    boolean isText() {
        return text != null;
    }

    boolean isEmpty() {
        return text == null && items == null && entries == null;
    }

    String text() {
        return requireNonNull(single().text);
    }

    /** This node, unless it is a list, a map or nothing. */
    Node single() {
        if (text == null) {
            throw expected("a single value");
        }
        return this;
    }

    /** The items of a list. One value alone counts as a list of one. */
    List<Node> items() {
        if (items == null && text == null) {
            throw expected("a list");
        }
        return items == null ? List.of(this) : items;
    }

    /** The entries of a map. A key with nothing under it counts as an empty map. */
    List<Entry> entries() {
        if (entries == null && !isEmpty()) {
            throw expected("a map of keys and values");
        }
        return entries == null ? List.of() : entries;
    }

    /** Pairs of <i>ours: theirs</i>, from a map, or from a list of names that are the same on both sides. */
    List<Entry> pairs() {
        return isMap()
                ? entries()
                : items().stream().map(item -> new Entry(item, item)).toList();
    }

    /** The value under a key, if this is a map that has it. */
    Optional<Node> get(String key) {
        return Stream.ofNullable(entries)
                .flatMap(List::stream)
                .filter(entry -> entry.name().equals(key))
                .map(Entry::value)
                .findFirst();
    }

    /** A text that goes into the database. */
    String storableText() {
        if (text().indexOf('\0') >= 0) {
            throw problem("this text has a NUL character, which PostgreSQL cannot store.");
        }
        return text();
    }

    boolean bool() {
        if (!"true".equalsIgnoreCase(text) && !"false".equalsIgnoreCase(text)) {
            throw expected("true or false");
        }
        return "true".equalsIgnoreCase(text);
    }

    long positiveInteger() {
        if (text == null || !text.matches("0*[1-9]\\d{0,17}")) {
            throw expected("a whole number above 0");
        }
        return Long.parseLong(text);
    }

    long signedDuration() {
        return Micros.parseDuration(text == null ? "" : text)
                .orElseThrow(() -> expected("a duration of at most 1,000 years, such as 250us, 3ms, 30s, 1h30m or 7d"));
    }

    long duration() {
        if (signedDuration() < 0) {
            throw expected("a duration that is not negative");
        }
        return signedDuration();
    }

    long positiveDuration() {
        if (signedDuration() <= 0) {
            throw expected("a duration above 0s");
        }
        return signedDuration();
    }

    ZoneId zone() {
        try {
            return ZoneId.of(text());
        } catch (DateTimeException unknown) {
            throw unknown("time zone", new TreeSet<>(ZoneId.getAvailableZoneIds()));
        }
    }

    String oneOf(String what, String... choices) {
        if (!List.of(choices).contains(text())) {
            throw unknown(what, List.of(choices));
        }
        return text();
    }

    <E extends Enum<E>> E oneOf(String what, Class<E> choices) {
        List<String> words =
                Stream.of(choices.getEnumConstants()).map(Words::of).toList();
        return choices.getEnumConstants()[words.indexOf(oneOf(what, words.toArray(String[]::new)))];
    }

    /**
     * Reads and validates a name that the definition declares. {@code room} is how many of PostgreSQL's 63 characters
     * to reserve for a prefix or suffix that Tidemark adds, such as {@code tm_}.
     */
    String newName(int room) {
        String name = text();
        if (!NAME.matcher(name).matches()) {
            String mended =
                    name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_").replaceAll("^[_0-9]+|_$", "");
            throw problem(
                    Words.quote(name) + " is not a name: use lower-case letters, digits and _, with a letter first"
                            + (mended.isEmpty() ? "." : ", as in '" + mended + "'."));
        }
        if (name.startsWith("_") || name.equals("window_start") || name.equals("window_end")) {
            throw problem("'" + name + "' is reserved: names that begin with _, window_start and window_end are"
                    + " Tidemark's own. Choose another.");
        }
        if (name.length() > LONGEST_NAME - room) {
            throw problem(
                    Words.quote(name) + " is too long: this name may have " + (LONGEST_NAME - room) + " letters.");
        }
        return name;
    }

    Problem unknown(String what, Collection<String> known) {
        return problem("unknown " + what + " " + Words.quote(text()) + ". " + Words.suggest(text(), known));
    }

    Problem expected(String what) {
        String found = text != null ? Words.quote(text) : isList() ? "a list" : isMap() ? "a map" : "nothing";
        return problem("expected " + what + ", but found " + found + ".");
    }

    /** Puts every value below this one into a map, by its dotted path. */
    void flatten(String path, Map<String, String> into) {
        String prefix = path.isEmpty() ? "" : path + ".";
        if (entries != null) {
            entries.forEach(entry -> entry.value.flatten(prefix + entry.name(), into));
        } else if (items != null && items.stream().anyMatch(item -> item.text == null)) {
            for (int i = 0; i < items.size(); i++) {
                items.get(i).flatten(prefix + (i + 1), into);
            }
        } else if (items != null) {
            into.put(path, items.stream().map(Node::text).collect(joining(", ", "[", "]")));
        } else if (text != null) {
            into.put(path, text);
        }
    }
}
