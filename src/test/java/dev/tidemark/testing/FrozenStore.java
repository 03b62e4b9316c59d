package dev.tidemark.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A store as a released program left it. {@code src/test/resources/releases/freeze} makes one. */
public record FrozenStore(Path folder) {
    private static final Path ROOT = Path.of("src", "test", "resources", "releases");

    public static FrozenStore ofFormat(int format) {
        return new FrozenStore(ROOT.resolve("format-" + format));
    }

    /** Restores it into an empty database, without upgrading it. The analyst's grants go to a role that exists. */
    public void restore(Workbench bench, String analyst) {
        try (InputStream dump = new GZIPInputStream(Files.newInputStream(folder.resolve("store.sql.gz")))) {
            Queries.rows(
                    bench.url(),
                    new String(dump.readAllBytes(), UTF_8).replace(" TO analyst;", " TO " + analyst + ";"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** What the released program printed. */
    public JsonNode answer(String file) {
        return JsonMapper.shared().readTree(folder.resolve(file));
    }
}
