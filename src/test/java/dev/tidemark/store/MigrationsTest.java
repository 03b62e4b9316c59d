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
}
