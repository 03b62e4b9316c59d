package dev.tidemark.system;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.zone.ZoneRulesProvider;
import java.util.Properties;

/** What this program was built as. */
public final class Build {
    private static final Properties PROPERTIES = load();

    private Build() {}

    public static String version() {
        return PROPERTIES.getProperty("version");
    }

    /** The version of the embedded server. */
    public static String postgresVersion() {
        return PROPERTIES.getProperty("postgres");
    }

    /** The version of the JVM's time-zone rules. */
    public static String tzdataVersion() {
        return ZoneRulesProvider.getVersions("UTC").lastKey();
    }

    private static Properties load() {
        try (InputStream in = Build.class.getResourceAsStream("/dev/tidemark/build.properties")) {
            Properties properties = new Properties();
            properties.load(requireNonNull(in));
            return properties;
        } catch (IOException broken) {
            throw new UncheckedIOException(broken);
        }
    }
}
