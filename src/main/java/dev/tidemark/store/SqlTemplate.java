package dev.tidemark.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.StringSubstitutor;

/**
 * SQL with <code>${name}</code> placeholders. Substituted values are not expanded again, so a user's text that looks
 * like a placeholder stays as it is.
 */
public final class SqlTemplate {
    private final String text;
    private final Map<String, String> values = new HashMap<>();

    public SqlTemplate(String text) {
        this.text = text;
    }

    /** Takes a resource of the package that {@code owner} is in. */
    public static SqlTemplate of(Class<?> owner, String file) {
        return new SqlTemplate(read(owner, file));
    }

    public static String read(Class<?> owner, String file) {
        try (InputStream resource = requireNonNull(owner.getResourceAsStream(file), file)) {
            return new String(resource.readAllBytes(), UTF_8).stripTrailing();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** A select list with one column on each line, indented as the templates' own are. */
    public static String selectList(List<String> columns) {
        return String.join(",\n           ", columns);
    }

    public SqlTemplate with(String name, String sql) {
        values.put(name, sql);
        return this;
    }

    /** Fails if a placeholder has no value. */
    public String render() {
        return new StringSubstitutor(values)
                .setEnableUndefinedVariableException(true)
                .setDisableSubstitutionInValues(true)
                .replace(text);
    }
}
