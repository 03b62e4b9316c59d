package dev.tidemark.store.result;

import dev.tidemark.definition.Type;
import dev.tidemark.store.Sql;
import java.util.regex.Pattern;

/**
 * A column of a result view.
 *
 * @param own whether it is read from the input's table, rather than stored with the results
 */
public record ResultColumn(String name, Type type, boolean array, boolean own) {
    private static final Pattern NOT_COUNTED = Pattern.compile("_seq|_detail|_arrived_at|_(?!previous_).*_seq");
    private static final Pattern SYSTEM_NAME = Pattern.compile("[xc]m(in|ax)|ctid|tableoid");

    static ResultColumn stored(String name, Type type) {
        return new ResultColumn(name, type, false, false);
    }

    /** Whether the fingerprint takes it. */
    public boolean counts() {
        return !NOT_COUNTED.matcher(name).matches();
    }

    public String sqlType() {
        return type.sql() + (array ? "[]" : "");
    }

    /** Its quoted name in a table. A view's column may be called {@code xmax}; a table's may not. */
    String storedName() {
        return Sql.name(SYSTEM_NAME.matcher(name).matches() ? "_" + name : name);
    }
}
