package dev.tidemark.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The JSON Schema of a definition, for editors. It knows keys and shapes; only the reader knows names and types. */
public final class DefinitionSchema {
    /** The name that it has beside a definition. */
    public static final String FILE = "tidemark.schema.json";

    /** The comment by which editors find it there. */
    public static final String POINTER = "# yaml-language-server: $schema=" + FILE + "\n";

    private DefinitionSchema() {}

    public static String text() {
        try (InputStream resource = requireNonNull(DefinitionSchema.class.getResourceAsStream(FILE))) {
            return new String(resource.readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
