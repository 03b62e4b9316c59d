package dev.tidemark.store.result;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Type;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A column of a result view.
 *
 * @param own whether it is read from the input's table, rather than stored with the results
 * @param isVersion whether it holds the {@code _seq} of the version that a lookup used
 */
public record ResultColumn(String name, Type type, boolean array, boolean own, boolean isVersion) {
    private static final Set<String> NOT_COUNTED = Set.of("_seq", "_detail", Column.ARRIVED_AT);
    private static final Pattern SYSTEM_NAME = Pattern.compile("[xc]m(in|ax)|ctid|tableoid");

    public ResultColumn(String name, Type type, boolean array, boolean own) {
        this(name, type, array, own, false);
    }

    static ResultColumn stored(String name, Type type) {
        return new ResultColumn(name, type, false, false);
    }

    static ResultColumn versionOf(Lookup lookup) {
        return new ResultColumn(lookup.version().name(), Type.INTEGER, false, false, true);
    }

    /** Whether its values are part of a row's hash. */
    public boolean counts() {
        return !isVersion && !NOT_COUNTED.contains(name);
    }

    /** Whether a fingerprint names it. Stored fingerprints also name the version columns that begin like this. */
    boolean isListed() {
        return counts() || name.startsWith("_previous_");
    }

    public String sqlType() {
        return type.sql() + (array ? "[]" : "");
    }

    /** As a table holds it. A view's column may be called {@code xmax}; a table's may not. */
    StoredColumn inTable() {
        return new StoredColumn(SYSTEM_NAME.matcher(name).matches() ? "_" + name : name, sqlType());
    }
}
