package dev.tidemark.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Captures of a table whose rows are edited and deleted. */
class ChangingTableTest {
    private static final String YAML = """
            streams:
              orders:
                id: id
                time: at
                changes: {version: updated_at, deleted: gone}
                capture: {table: orders, cursor: updated_at, overlap: 1h}
                columns: {id: integer, at: timestamp, shop: text, status: text, amount: decimal, updated_at: timestamp, gone: boolean}
            pipelines:
              daily:
                from: orders
                where: status <> 'refunded'
                window: {type: calendar, unit: day}
                group_by: [shop]
                aggregates: {n: count, total: sum(amount), top: max(amount), prices: count_distinct(amount)}
                late: {allowed: forever}
            """;
    private static final String UNCHANGING =
            YAML.replaceFirst(" +changes:.*\n", "").replace(", gone: boolean", "");
    private static final String WINDOWS =
            "select window_start, shop, n, trim_scale(total), trim_scale(top), prices from tm_daily.windows order by 1, 2";
    private static final String TRUTH = """
            select date_trunc('day', at), shop, count(*), trim_scale(sum(amount)), trim_scale(max(amount)), count(distinct amount)
            from orders where status <> 'refunded' group by 1, 2 order by 1, 2""";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void createOrders() {
        bench.rows("""
                create table orders (id bigint, at timestamptz default '2026-01-01', shop text default 'north',
                                     status text default 'paid', amount numeric default 10, updated_at timestamptz default '2026-01-01');
                insert into orders (id) select generate_series(1, 5)""");
    }

    private Reply capture(String... flags) {
        return bench.tidemark(
                Stream.concat(Stream.of("capture"), Stream.of(flags)).toArray(String[]::new));
    }

    private void assertFollowsTheSource() {
        bench.run();
        assertThat(bench.rows(WINDOWS)).isEqualTo(bench.rows(TRUTH));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cursor: updated_at, overlap: 1h", "cursor: id, overlap: 0"})
    void afterEachOfTenRandomNightsTheWindowsEqualAGroupByOnTheSource(String cursor) {
        bench.apply(YAML.replace("cursor: updated_at, overlap: 1h", cursor + ", full_every: 1us"));
        bench.rows("select setseed(0.25); create table bin (like orders)");
        for (int night = 1; night <= 10; night++) {
            bench.rows("""
                    insert into orders select 1000 * %1$s + n, %2$s - random() * interval '2d', 's' || floor(random() * 4), 'paid',
                        round(random()::numeric * 50, 1), case when random() < 0.9 then %2$s end from generate_series(1, 200) as n;
                    update orders set amount = nullif(floor(random() * 9), 0), updated_at = %2$s where random() < 0.05;
                    update orders set status = case status when 'paid' then 'refunded' else 'paid' end, updated_at = %2$s where random() < 0.05;
                    update orders set shop = nullif('s' || floor(random() * 5), 's0'), at = at - interval '13h' where random() < 0.05;
                    with back as (delete from bin where random() < 0.3 returning *) insert into orders select * from back;
                    with gone as (delete from orders where random() < 0.05 and id > 5 returning *) insert into bin select * from gone
                    """.formatted(night, "(timestamptz '2026-01-01' + " + night + " * interval '1d')"));

            assertFollowsTheSource();

            assertThat(bench.rows("select id from tm_daily.latest order by 1"))
                    .isEqualTo(bench.rows("select id from orders where status <> 'refunded' order by 1"));
            assertThat(capture().succeeded().out()).startsWith("Nothing is new");
        }
        assertThat(bench.rows(
                        "select resumed_index = lag(rows, 1, 0::bigint) over (order by run_id) from tidemark.runs"))
                .containsOnly("t");
        assertThat(bench.value("select cancelled > 100 and left_out = 0 from tidemark.runs where is_current"))
                .isEqualTo("t");
        bench.tidemark("rerun", "current").succeeded();
    }

    @Test
    void theCursorFindsEditsAndOnlyAFullCaptureFindsTheRest() {
        bench.apply(YAML);
        capture().succeeded();
        bench.rows("update orders set amount = 1, updated_at = '2026-01-05' where id = 1");
        assertThat(capture().out()).contains("Captured 1 row");
        bench.rows(
                "update orders set amount = 2 where id = 2; delete from orders where id = 3; insert into orders (id, updated_at) values (6, null)");
        assertThat(capture().out()).contains("Captured 1 row");

        JsonNode full = capture("--full", "--json").succeeded().json().get(0);

        assertThat(Stream.of("rows", "edited", "gone").map(key -> full.get(key).asInt()))
                .containsExactly(2, 1, 1);
        assertThat(bench.rows("select id, amount, gone from tidemark_in.orders order by _seq offset 5"))
                .containsExactly("1|1|f", "6|10|f", "2|2|f", "3|10|t");
        assertFollowsTheSource();
    }

    @Test
    void fullEveryComparesTheWholeSourceWhenItIsNearlyDue() {
        bench.apply(YAML.replace("overlap: 1h", "overlap: 1h, full_every: 1d"));
        bench.run();
        bench.rows("delete from orders where id = 1");
        bench.run();
        assertThat(bench.value("select n from tm_daily.windows")).isEqualTo("5");

        bench.rows("update tidemark_store.capture_sources set last_full_at = now() - interval '23h'");

        assertFollowsTheSource();
    }

    @ParameterizedTest
    @CsvSource({"3, 3 of 5 rows", "5, all 5 rows"})
    void aSourceThatHasLostMostOfItsRowsIsRefusedUntilConfirmed(int lost, String words) {
        bench.apply(YAML.replace("overlap: 1h", "overlap: 1h, full_every: 1us"));
        bench.run();
        bench.rows("delete from orders where id <= " + lost);

        assertThat(capture("--full").exited(2).err()).contains(words, "tidemark capture orders --confirm-deletions");
        bench.tidemark("run").exited(2);
        assertThat(bench.value("select count(*) from tidemark_in.orders")).isEqualTo("5");

        capture("--confirm-deletions").succeeded();
        assertFollowsTheSource();
        bench.apply(YAML);
        bench.rows("insert into orders (id) values (9)");
        assertFollowsTheSource();
    }

    @Test
    void aLogOfVersionsIsNotStoredAgainOutOfOrder() {
        bench.apply(YAML.replace("version: updated_at, ", ""));
        bench.rows("insert into orders (id, amount, updated_at) values (1, 20, '2026-01-01 00:10')");
        bench.run();
        assertThat(capture("--full").out()).startsWith("Nothing is new");

        bench.rows("insert into orders (id, amount, updated_at) values (1, 15, '2026-01-01 00:05')");
        bench.run();

        assertThat(bench.value("select amount from tm_daily.latest where id = 1"))
                .isEqualTo("20");
        assertThat(capture("--full").out()).startsWith("Nothing is new");
    }

    @Test
    void whatCannotBeFollowedIsReported() {
        bench.apply(YAML.replace(", deleted: gone", "").replace(", gone: boolean", ""));
        capture().succeeded();
        bench.rows(
                "update orders set amount = 2, updated_at = '2025-01-01' where id = 2; delete from orders where id = 3; insert into orders (id) values (null)");

        assertThat(capture("--full").succeeded().err())
                .contains(
                        "no longer has 1 row stored in orders, such as '3'",
                        "'deleted'",
                        "does not follow 1 row of the table orders, such as '2'",
                        "1 new row without an id");
    }

    @Test
    void aStoredStreamReportsWhatItMissesAndThenGainsChanges() {
        bench.apply(UNCHANGING);
        bench.run();
        bench.rows("update orders set amount = 2 where id < 3; delete from orders where id = 3");
        assertThat(capture("--full").succeeded().err()).contains("edited 2 and lost 1", "'changes'");

        bench.apply(YAML.replace("overlap: 1h", "overlap: 1h, full_every: 1d"));

        assertFollowsTheSource();
        assertThat(bench.rows("select _event_id, _cause from tm_daily.diff_events(1, 2) order by _seq"))
                .containsExactly("1|amended", "2|amended", "3|cancelled", "1|new_event", "2|new_event");
        bench.tidemark("verify", "1").succeeded();
        bench.tidemark("rerun", "1").succeeded();
    }

    @Test
    void aColumnThatIsDeclaredLaterReachesTheRowsThatAreStored() {
        bench.rows(
                "alter table orders add note text default 'x'; update orders set updated_at = '2026-02-01' where id = 1");
        bench.apply(YAML);
        bench.run();

        bench.apply(YAML.replace("gone: boolean", "gone: boolean, note: text"));
        bench.run();

        assertThat(bench.value("select count(note) from tm_daily.latest")).isEqualTo("5");
    }

    @Test
    void aDeletionArrivesWhenItIsFoundSoTheRunNeedNotRewind() {
        bench.apply(YAML.replace("time: at", "time: at\n    arrival: updated_at"));
        bench.run();
        bench.rows("delete from orders where id = 1");
        capture("--full").succeeded();

        assertThat(bench.run().out()).contains("1 row, continuing after the first 5");
        assertThat(bench.rows(WINDOWS)).isEqualTo(bench.rows(TRUTH));
    }

    @Test
    void aFirstCaptureIsInTimeOrderSoThatOldEditsAreNotLate() {
        bench.apply(YAML.replace("forever", "1d"));
        bench.rows(
                "update orders set updated_at = '2026-03-01' where id = 1; update orders set updated_at = null where id = 2;"
                        + " insert into orders (id, at, updated_at) values (6, '2026-02-01', '2026-02-01')");

        assertFollowsTheSource();
    }

    @Test
    void initDraftsChangesOrSaysThatEditsAreNotSeen() throws IOException {
        bench.rows(
                "alter table orders add primary key (id), add deleted_at timestamptz; create table clicks (id bigint primary key, at timestamptz); insert into clicks values (1, now())");
        Path draft = bench.folder().resolve("draft.yaml");
        bench.tidemark("init", "--table", "orders", "--table", "clicks", "--output", draft.toString())
                .succeeded();

        assertThat(Files.readString(draft))
                .contains(
                        "changes: {deleted: deleted}",
                        "# where: deleted_at is null",
                        "cursor: updated_at",
                        "full_every: 1d")
                .containsOnlyOnce("Edits and deletions in the table will not be seen");
        bench.tidemark("apply", draft.toString()).succeeded();
        bench.run();
        bench.rows("update orders set amount = 1, updated_at = null where id = 1; delete from orders where id = 2");
        capture("--full").succeeded();
        bench.run();
        assertThat(bench.value("select sum(sum_amount) from tm_orders_per_hour.windows"))
                .isEqualTo("31");
    }
}
