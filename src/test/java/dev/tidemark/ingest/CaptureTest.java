package dev.tidemark.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CaptureTest {
    private static final String ORDERS = """
            streams:
              orders:
                id: id
                time: at
                capture: {table: orders, cursor: id, overlap: 2}
                columns: {id: integer, at: timestamp, fee: decimal}
            """;
    private static final String CITIES = """
            dimensions:
              shops:
                key: id
                valid_from: since
                deleted: gone
                capture: {table: shops}
                columns: {id: integer, city: text, since: timestamp, gone: boolean}
            """;
    private static final String VERSIONS = "select id, city, case when since > '2025-01-01' then 'now'"
            + " else since::date::text end, gone from tidemark_in.shops order by _seq";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private long capture(String... flags) {
        return bench.tidemark(Stream.concat(Stream.of("capture", "--json"), Stream.of(flags))
                        .toArray(String[]::new))
                .succeeded()
                .json()
                .get(0)
                .get("rows")
                .asLong();
    }

    private void createOrders() {
        bench.rows("create table orders (id bigint, at timestamptz default '2026-01-01', fee numeric, note text)");
    }

    @Test
    void theOverlapFindsALateCommitAndAFullCaptureFindsALaterOne() throws SQLException {
        createOrders();
        bench.apply(ORDERS);
        try (Connection slow = Queries.connect(bench.url())) {
            Queries.rows(slow, "begin; insert into orders (id) values (2), (9)");
            bench.rows("insert into orders (id) values (1), (8), (10)");
            assertThat(capture()).isEqualTo(3);
            Queries.rows(slow, "commit");
        }

        assertThat(capture()).isEqualTo(1);
        assertThat(capture()).isZero();
        bench.rows("update orders set fee = 5; insert into orders (id) values (20), (20)");
        assertThat(capture()).isEqualTo(2);
        assertThat(capture("--full")).isEqualTo(1);
        assertThat(bench.rows("select id from tidemark_in.orders order by _seq"))
                .containsExactly("1", "8", "10", "9", "20", "20", "2");
        assertThat(bench.value("select count(*) from tidemark.loads")).isEqualTo("4");
    }

    @Test
    void rowsThatShareALocalTimeAndHaveNoIdAreEachStoredOnceDespiteAMistypedYear() {
        bench.rows("create table log (\"At\" timestamp, tags int[])");
        bench.apply("""
                streams:
                  log:
                    time: at
                    zone: America/New_York
                    capture: {query: "select * from log where '{?}' <> '' -- all", cursor: at, overlap: 36500d}
                    columns: {at: timestamp, tags: json}
                """);
        bench.rows("insert into log values ('2020-01-01 09:00', '{2}'), ('9020-01-01', '{0}'), (null, '{9}')");
        assertThat(capture()).isEqualTo(2);
        bench.rows("insert into log values ('2020-01-01 09:00', '{1}'), ('2020-01-01 09:00', '{2}')");

        assertThat(capture()).isEqualTo(2);
        assertThat(capture()).isZero();
        assertThat(bench.rows("select at, tags from tidemark_in.log where at < '3000-01-01' order by _seq"))
                .containsExactly(
                        "2020-01-01 14:00:00+00|[2]", "2020-01-01 14:00:00+00|[1]", "2020-01-01 14:00:00+00|[2]");
    }

    @Test
    void whatAFileBroughtIsNotCapturedAndWhatWasVoidedIs() {
        createOrders();
        bench.rows("insert into orders (id) select generate_series(1, 5)");
        bench.apply(ORDERS);
        bench.load("orders", "id,at,fee\n1,2026-01-01,\n2,2026-01-01,\n");

        assertThat(capture()).isEqualTo(3);
        bench.tidemark("void", "2").succeeded();
        assertThat(capture()).isEqualTo(3);
    }

    @Test
    void capturesThatRaceStoreEachRowOnce() {
        createOrders();
        bench.rows("insert into orders (id) select generate_series(1, 5000)");
        bench.apply(ORDERS);

        CompletableFuture<Long> other = CompletableFuture.supplyAsync(this::capture);

        assertThat(capture() + other.join()).isEqualTo(5000);
    }

    @Test
    void aDimensionsChangesAndDeletionsBecomeVersions() {
        bench.rows("create table shops (id int, city text); insert into shops values (1, 'Oslo'), (2, ''), (3, null)");
        bench.apply(CITIES);
        assertThat(capture()).isEqualTo(3);
        bench.rows("update shops set city = 'Bergen' where id = 1; update shops set id = 4 where id = 2");
        assertThat(capture()).isEqualTo(3);
        assertThat(capture()).isZero();
        bench.rows("insert into shops values (2, 'Rome')");
        assertThat(capture()).isEqualTo(1);

        assertThat(bench.rows(VERSIONS))
                .containsExactly(
                        "1|Oslo|-infinity|f",
                        "2||-infinity|f",
                        "3||-infinity|f",
                        "1|Bergen|now|f",
                        "2||now|t",
                        "4||now|f",
                        "2|Rome|now|f");
        bench.rows("insert into shops values (2, 'Pisa')");
        bench.tidemark("capture").failed(2, "key '(2)' more than once");
    }

    @Test
    void aSourcesOwnTimeDatesAVersionUnlessItHasNotMoved() {
        bench.rows("create table shops (id int, city text, since date);"
                + " insert into shops values (1, 'Oslo', '2020-01-01'), (2, 'Rome', '2020-01-01')");
        bench.apply(CITIES);
        capture();
        bench.rows("update shops set city = 'Pisa', since = since + 2 - id");
        capture();

        assertThat(bench.rows(VERSIONS))
                .containsExactly("1|Oslo|2020-01-01|f", "2|Rome|2020-01-01|f", "1|Pisa|2020-01-02|f", "2|Pisa|now|f");
    }

    @Test
    void aSourceThatKeepsItsOwnHistoryIsRestatedRowByRow() {
        bench.rows("create table shops (id int, city text, since date, until date);"
                + " insert into shops values (1, 'Oslo', '2020-01-01', null)");
        bench.apply(CITIES.replace("deleted: gone", "valid_to: until").replace("gone: boolean", "until: date"));
        capture();
        bench.rows("update shops set until = '2021-01-01'; insert into shops values (1, 'Rome', '2021-01-01', null)");

        assertThat(capture()).isEqualTo(2);
        assertThat(bench.rows("select city, until from tidemark_in.shops order by _seq"))
                .containsExactly("Oslo|", "Oslo|2021-01-01", "Rome|");
    }

    @Test
    void anotherDatabaseIsReadWithCredentialsThatAreNeverStored() {
        try (Workbench shop = new Workbench()) {
            shop.rows("create table orders as select 1 as id, now() as at, 0.1::float8 as fee");
            bench.apply(ORDERS.replace("table: orders", "table: orders, database_env: SHOP_DB"));

            bench.tidemark("capture").failed(2, "SHOP_DB is not set");
            Reply.of(Map.of("TIDEMARK_DB", bench.url(), "SHOP_DB", shop.url()), new byte[0], "capture")
                    .succeeded();

            assertThat(bench.value("select fee from tidemark_in.orders")).isEqualTo("0.1");
            assertThat(bench.value("select file from tidemark.loads")).isEqualTo("table orders in $SHOP_DB");
            bench.tryApply(ORDERS.replace("table: orders", "table: orders, database_env: 'postgresql://u:pw@h/d'"))
                    .failed(2, "holds no URL");
        }
    }

    @Test
    void aRunCapturesFirstAndAFailedCaptureFailsOnlyItsReaders() {
        createOrders();
        bench.rows("insert into orders (id) values (1), (2)");
        bench.apply(ORDERS + """
                  broken: {time: at, capture: {table: "x; drop table orders", cursor: at, overlap: 0}, columns: {at: date}}
                pipelines:
                  lost: {from: broken}
                  fine: {from: orders}
                """);

        assertThat(bench.tidemark("run").exited(2).err())
                .contains("lost did not run", "Nothing was captured into broken");
        assertThat(bench.value("select count(*) from tm_fine.trace")).isEqualTo("2");
    }

    @Test
    void whatCannotBeCapturedIsRefusedWithItsCause() {
        createOrders();
        bench.rows("insert into orders (id, at) values (7, null); create sequence counter");
        bench.apply(ORDERS);
        bench.tidemark("capture").failed(2, "id '7': column at is empty");
        bench.apply(ORDERS.replace("table: orders", "query: 'select nextval(''counter'') as id, at, fee from orders'"));
        bench.tidemark("capture").failed(2, "read-only");
        bench.apply(ORDERS.replace("table: orders", "query: 'select id::text, at, fee from orders'"));
        bench.tidemark("capture").failed(2, "cursor id is declared as integer");
        bench.apply(ORDERS.replace("table: orders", "query: 'select id, at from orders'"));
        bench.tidemark("capture").failed(2, "has no column 'fee'");

        bench.tryApply(ORDERS.replace(", overlap: 2", "")).failed(2, "needs 'overlap'");
        bench.tryApply(CITIES.replace("deleted: gone", "")).failed(2, "needs 'deleted'");
    }
}
