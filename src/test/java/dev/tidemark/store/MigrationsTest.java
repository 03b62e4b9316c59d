package dev.tidemark.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.store.schema.Migrations;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MigrationsTest {
    @RegisterExtension
    final Workbench bench = Workbench.untouched("");

    @Test
    void commandsThatRaceOnAnEmptyDatabaseAllFindTheLatestSchema() throws IOException {
        List<CompletableFuture<Reply>> racers = Stream.generate(() ->
                        CompletableFuture.supplyAsync(() -> bench.tidemark("runs"), work -> new Thread(work).start()))
                .limit(3)
                .toList();

        racers.forEach(racer -> racer.join().succeeded());
        try (Stream<Path> files = Files.list(Path.of("db", "migration"))) {
            assertThat(files).hasSize(Migrations.LATEST);
        }
        assertThat(bench.value("select max(version::int) from tidemark_store.flyway_schema_history"))
                .isEqualTo(Integer.toString(Migrations.LATEST));
    }

    @Test
    void aNewerSchemaIsRefused() {
        bench.tidemark("runs").succeeded();
        bench.rows("update tidemark_store.flyway_schema_history set version = '999' where version = '1'");

        bench.tidemark("runs").failed(3, "version 999", "Upgrade Tidemark");
    }

    @Test
    void theUsersOwnTablesAreLeftAlone() {
        bench.rows("create table public.flyway_schema_history as select 1 as mine");

        bench.tidemark("runs").succeeded();

        assertThat(bench.rows("table public.flyway_schema_history")).containsExactly("1");
    }

    @Test
    void theUpgradeFindsThePartialRunsThatWereNotRecordedAsSuch() throws IOException {
        bench.apply("streams: {s: {time: at, columns: {at: timestamp}}}\npipelines: {p: {from: s}, q: {from: s}}");
        bench.run();
        bench.run("p", "--cut", "1");
        bench.run("p", "--until", "2026-01-01");
        bench.run();
        bench.tidemark("rerun", "3").succeeded();
        bench.tidemark("rerun", "1").succeeded();
        String partial = "select run_id from tidemark.runs where is_partial order by 1";
        assertThat(bench.rows(partial)).containsExactly("3", "4", "7");

        bench.rows("update tidemark_store.runs set is_partial = false");
        String migration = Files.readString(Path.of("db", "migration", "V15__health.sql"));
        bench.rows(
                migration.substring(migration.indexOf("with recursive partial")).split(";", 2)[0]);

        assertThat(bench.rows(partial)).containsExactly("3", "4", "7");
    }
}
