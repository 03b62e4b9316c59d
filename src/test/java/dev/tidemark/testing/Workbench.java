package dev.tidemark.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.app.Application;
import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.embedded.Folders;
import dev.tidemark.store.schema.Migrations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A database and a folder, and the command line to use them with. As an extension, it lasts for one test. */
public final class Workbench implements AfterEachCallback, AutoCloseable {
    private final String name = "test_" + UUID.randomUUID().toString().replace("-", "");
    private final String url;
    private final Path folder;
    private Connection connection;
    private Database database;
    private int files;

    /** A database that is migrated, and has no definition yet. */
    public Workbench() {
        this(TestPostgres::createMigrated);
    }

    /** A database that Tidemark has never opened. Takes options for CREATE DATABASE. */
    public static Workbench untouched(String options) {
        return new Workbench(name -> TestPostgres.createEmpty(name, options));
    }

    private Workbench(UnaryOperator<String> create) {
        url = create.apply(name);
        try {
            folder = Files.createTempDirectory("tidemark-test");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public String name() {
        return name;
    }

    public String url() {
        return url;
    }

    public Path folder() {
        return folder;
    }

    public Reply tidemark(String... arguments) {
        return Reply.of(Map.of("TIDEMARK_DB", url), new byte[0], arguments);
    }

    public String file(String fileName, String content) {
        return file(fileName, content.getBytes(UTF_8));
    }

    public String file(String fileName, byte[] content) {
        try {
            Files.createDirectories(folder.resolve(fileName).getParent());
            return Files.write(folder.resolve(fileName), content).toString();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public Reply tryApply(String yaml) {
        return tidemark("apply", file("tidemark.yaml", yaml));
    }

    public Reply apply(String yaml) {
        return tryApply(yaml).succeeded();
    }

    public Reply tryLoad(String input, String csv) {
        return tidemark("load", input, file(input + "-" + ++files + ".csv", csv));
    }

    public Reply load(String input, String csv) {
        return tryLoad(input, csv).succeeded();
    }

    public Reply run(String... arguments) {
        return tidemark(Stream.concat(Stream.of("run"), Stream.of(arguments)).toArray(String[]::new))
                .succeeded();
    }

    /** Writes an evidence pack of some runs, and returns its file. */
    public Path evidence(String... arguments) {
        Path file = folder.resolve("pack-" + ++files + ".zip");
        tidemark(Stream.concat(Stream.of("evidence", "-o", file.toString()), Stream.of(arguments))
                        .toArray(String[]::new))
                .succeeded();
        return file;
    }

    /** The owner's connection, in autocommit. */
    public Connection connection() {
        if (connection == null) {
            connection = Queries.connect(url);
        }
        return connection;
    }

    public List<String> rows(String sql) {
        return Queries.rows(connection(), sql);
    }

    public String value(String sql) {
        List<String> rows = rows(sql);
        assertThat(rows).as(sql).hasSize(1);
        return rows.get(0);
    }

    public List<String> asSuperuser(String sql) {
        return Queries.rows(TestPostgres.superuserUrl(name), sql);
    }

    /** The fingerprint of a pipeline's current run. */
    public String fingerprint(String pipeline) {
        return value("select fingerprint from tidemark.runs where is_current and pipeline = '" + pipeline + "'");
    }

    /** The database as the product opens it, for tests below the command line. */
    public Database database() {
        if (database == null) {
            database = open(url);
        }
        return database;
    }

    public static Database open(String url) {
        return Migrations.openUpToDate(DatabaseUrl.parse(url, Map.of()), Database.Host.EXTERNAL);
    }

    public Application application() {
        return new Application(database(), Map.of());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        close();
    }

    @Override
    public void close() {
        try (Connection own = connection;
                Database opened = database) {
            Folders.delete(folder);
        } catch (IOException | SQLException failure) {
            throw new IllegalStateException(failure);
        }
        TestPostgres.drop(name);
    }
}
