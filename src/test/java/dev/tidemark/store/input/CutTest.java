package dev.tidemark.store.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Workbench;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CutTest {
    private static final String IDS = "select string_agg(_event_id, '' order by _arrival_index) from tm_p.trace";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void define() {
        bench.apply("""
                streams:
                  s: {id: id, time: at, columns: {id: text, at: timestamp, pad: text, fee: decimal}}
                  r: {id: id, time: at, arrival: seen, columns: {id: text, at: timestamp, seen: timestamp}}
                pipelines:
                  p: {from: s}
                  q: {from: r}
                """);
    }

    private static String insert(String id) {
        return "insert into tidemark_in.s (id, at) values ('" + id + "', '2026-01-01')";
    }

    @Test
    void anOpenWriterNeitherDelaysNorChangesARunOrItsRerun() throws SQLException {
        try (Connection writer = Queries.connect(bench.url())) {
            bench.rows(insert("a"));
            writer.setAutoCommit(false);
            Queries.rows(writer, insert("b"));
            bench.rows(insert("c"));

            bench.run("p"); // would never end if it waited: the writer commits on this thread
            assertThat(bench.value(IDS)).isEqualTo("ac");
            writer.commit();
        }

        bench.tidemark("rerun", "1").succeeded();
        assertThat(bench.value(IDS + "_by_run where _run_id = 2")).isEqualTo("ac");
        assertThat(bench.run("p").out()).contains("earlier arrival");
        assertThat(bench.value(IDS)).isEqualTo("abc");
    }

    @Test
    void writersWhoseNumbersInterleaveAreToldApart() throws SQLException {
        try (Connection slow = Queries.connect(bench.url());
                Connection other = Queries.connect(bench.url())) {
            slow.setAutoCommit(false);
            bench.rows("select pg_advisory_lock(1)");
            CompletableFuture<?> statement = CompletableFuture.runAsync(() -> Queries.rows(
                    slow,
                    "insert into tidemark_in.s (id, at, pad) select id, now(), case when id = 'y' then"
                            + " pg_advisory_xact_lock(1)::text end from unnest('{x,y}'::text[]) as id"));
            Processes.await(
                    "the statement waits",
                    () -> !bench.rows("select from pg_locks join pg_database d on d.oid = database"
                                    + " where not granted and datname = current_database()")
                            .isEmpty());
            Queries.rows(other, insert("m"));
            bench.rows("select pg_advisory_unlock(1)");
            statement.join();
            bench.run("p");
            slow.commit();
        }
        bench.run("p");

        assertThat(bench.value("select seqs from tidemark_store.ledger where row_count = 2"))
                .isEqualTo("{[1,2),[3,4)}");
        assertThat(bench.value(IDS)).isEqualTo("xym");
        bench.tidemark("rerun", "1").succeeded();
    }

    @Test
    void arrivalOrderHoldsWhateverTheOrderOfStatementsAndRows() {
        Random random = new Random(7);
        for (int statement = 0; statement < 60; statement++) {
            int start = random.nextInt(200);
            bench.rows("insert into tidemark_in.r (at, seen) select now(), to_timestamp(" + start + " + "
                    + (random.nextBoolean() ? "n" : "-n / 2") + ") from generate_series(1, " + random.nextInt(6)
                    + ") as n");
        }

        bench.run("q");

        assertThat(bench.rows("select _seq from tm_q.trace order by _arrival_index"))
                .isEqualTo(bench.rows("select _seq from tidemark_in.r order by _arrived_at, _seq"));
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 20_000}) // the rows out of turn fit in memory, or do not
    void arrivalOrderHoldsWhateverTheOrderOfTheTable(int rows) {
        bench.rows("insert into tidemark_in.s (id, at, pad) select n, now(), repeat('x', 1000) from generate_series(1, "
                + rows + ") as n");
        bench.rows(
                "create index backwards on tidemark_in.s ((_seq > 10), (-_seq)); cluster tidemark_in.s using backwards;"
                        + " drop index tidemark_in.backwards");

        bench.run("p");

        assertThat(bench.value("select count(*) from tm_p.trace where _event_id::int = _arrival_index + 1"))
                .isEqualTo("" + rows);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            update tidemark_in.s set id = 'z'                                 | append-only
            delete from tidemark_in.s                                         | append-only
            truncate tidemark_in.s                                            | append-only
            insert into tidemark_in.s (id) values ('z')                       | not-null
            insert into tidemark_in.s (at) values ('infinity')                | s_at_check
            insert into tidemark_in.s (at, fee) values (now(), 'NaN')         | s_fee_check
            insert into tidemark_in.s select * from tidemark_in.s             | numbers its own rows
            insert into tidemark_in.s (at, _seq) values (now(), 99)           | numbers its own rows
            delete from tm_p.trace                                            | cannot delete from view
            """)
    void whatWouldSpoilACutIsRefused(String statement, String why) {
        bench.rows(insert("a"));

        assertThatThrownBy(() -> bench.rows(statement)).hasMessageContaining(why);
        assertThat(bench.rows("select id from tidemark_in.s")).containsExactly("a");
    }

    @Test
    void aRowDeletedBehindTheTriggersFailsTheRun() {
        bench.load("s", "id,at,pad,fee\na,2026-01-01,,\nb,2026-01-01,,\n");
        bench.asSuperuser("set session_replication_role = replica; delete from tidemark_in.s where id = 'a'");

        bench.tidemark("run", "p").failed(3, "does not hold the rows");
        assertThat(bench.rows("select status, is_current from tidemark.runs")).containsExactly("failed|f");
    }
}
