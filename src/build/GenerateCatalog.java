import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.Connection;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.jooq.codegen.GenerationTool;
import org.jooq.meta.jaxb.Configuration;
import org.jooq.meta.jaxb.Database;
import org.jooq.meta.jaxb.ForcedType;
import org.jooq.meta.jaxb.Generate;
import org.jooq.meta.jaxb.Generator;
import org.jooq.meta.jaxb.Target;

/** Migrates a throwaway PostgreSQL and generates jOOQ's classes from it, unless they are up to date. */
public final class GenerateCatalog {
    private static final String SCHEMA = "tidemark_store";

    public static void main(String[] arguments) throws Exception {
        Path migrations = Path.of(arguments[0]);
        Path target = Path.of(arguments[1]).toAbsolutePath();
        Path stamp = target.resolveSibling("jooq.sha256");
        String digest = digest(migrations);
        if (Files.exists(target)
                && Files.exists(stamp)
                && Files.readString(stamp).equals(digest)) {
            return;
        }
        try (EmbeddedPostgres postgres = EmbeddedPostgres.builder()
                        .setOverrideWorkingDirectory(target.resolve("../../codegen-postgres")
                                .normalize()
                                .toFile())
                        .setLocaleConfig("locale", "C")
                        .start();
                Connection connection = postgres.getPostgresDatabase().getConnection()) {
            Flyway.configure()
                    .dataSource(postgres.getPostgresDatabase())
                    .schemas(SCHEMA)
                    .locations("filesystem:" + migrations)
                    .load()
                    .migrate();
            GenerationTool tool = new GenerationTool();
            tool.setConnection(connection);
            tool.run(configuration(target));
        }
        Files.writeString(stamp, digest);
    }

    private static Configuration configuration(Path target) {
        Database database = new Database()
                .withInputSchema(SCHEMA)
                .withExcludes("flyway_schema_history|seqs") // jOOQ has no binding for a multirange
                .withIncludeExcludeColumns(true)
                .withIncludeRoutines(false)
                .withIncludeIndexes(false)
                .withIncludeForeignKeys(false)
                .withIncludeCheckConstraints(false)
                .withForcedTypes(new ForcedType().withName("INSTANT").withIncludeTypes("timestamp.*"));
        return new Configuration()
                .withGenerator(new Generator()
                        .withDatabase(database)
                        .withGenerate(new Generate().withComments(false).withJavadoc(false))
                        .withTarget(new Target()
                                .withPackageName("dev.tidemark.store.generated")
                                .withDirectory(target.toString())));
    }

    private static String digest(Path migrations) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        digest.update(Files.readAllBytes(Path.of("src/build/GenerateCatalog.java")));
        try (Stream<Path> files = Files.list(migrations)) {
            for (Path file : files.sorted().toList()) {
                digest.update(Files.readAllBytes(file));
            }
        }
        return HexFormat.of().formatHex(digest.digest());
    }
}
