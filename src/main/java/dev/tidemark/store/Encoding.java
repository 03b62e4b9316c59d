package dev.tidemark.store;

import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Which characters a database can hold. The server is asked, because its tables differ from Java's in places. */
public final class Encoding {
    private static final String UNICODE = "UTF8";

    /** This one stores whatever bytes it is given. */
    private static final String BYTES = "SQL_ASCII";

    private static final Map<String, Encoding> KNOWN = new ConcurrentHashMap<>();

    private final String name;
    private final @Nullable BitSet characters;

    private Encoding(String name, @Nullable BitSet characters) {
        this.name = name;
        this.characters = characters;
    }

    public static Encoding of(Transaction transaction) {
        return KNOWN.computeIfAbsent(
                transaction.session().encoding(),
                name -> new Encoding(name, name.equals(UNICODE) || name.equals(BYTES) ? null : ask(transaction)));
    }

    private static BitSet ask(Transaction transaction) {
        BitSet characters = new BitSet();
        characters.set(0, 128);
        transaction
                .sql()
                .fetch("select tidemark_store.storable_characters()")
                .getValues(0, Integer.class)
                .forEach(characters::set);
        return characters;
    }

    static Optional<String> warning(String name) {
        String effect = name.equals(BYTES)
                ? "expressions count and cut text by bytes, so fingerprints may differ from those of other databases"
                : "a row with a character that it lacks is a bad row, and fingerprints may differ from those of other databases";
        return name.equals(UNICODE)
                ? Optional.empty()
                : Optional.of("the database's encoding is " + name + ": " + effect
                        + ". Prefer one created with ENCODING 'UTF8'.");
    }

    public boolean isUnicode() {
        return name.equals(UNICODE);
    }

    /** The first character of a text that it cannot hold. */
    public OptionalInt firstLacking(String text) {
        BitSet held = characters;
        return held == null
                ? OptionalInt.empty()
                : text.codePoints().filter(character -> !held.get(character)).findFirst();
    }

    /** Replaces each character that the database cannot store with its JSON Unicode escape. */
    public String escape(String text) {
        BitSet held = characters;
        return held == null
                ? text
                : text.chars()
                        .mapToObj(unit -> held.get(unit)
                                ? Character.toString(unit)
                                : "\\u" + HexFormat.of().toHexDigits((char) unit))
                        .collect(joining());
    }

    @Override
    public String toString() {
        return name;
    }
}
