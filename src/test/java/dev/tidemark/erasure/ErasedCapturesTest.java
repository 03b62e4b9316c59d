package dev.tidemark.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ErasedCapturesTest {
    private static final String SOURCE = """
            create table orders (id int, who text, email text, amount int, at timestamptz default '2020-01-01', edited timestamptz default '2020-01-01');
            insert into orders values (1, 'victim', 'victim@example.com', 10), (2, 'other', 'other@example.com', 20), (3, 'other', 'other@example.com', 40)""";

    private static final String STREAM = """
            streams:
              s: {%s time: at, personal: {subject: who, columns: [email]}, capture: {table: orders, cursor: edited, overlap: 1h},
                  columns: {id: integer, who: text, email: text, amount: integer, at: timestamp, edited: timestamp%s}}
            pipelines: {p: {from: s}}
            """;

    private static final String CHANGING = STREAM.formatted("id: id, changes: {deleted: gone},", ", gone: boolean");

    private static final String DIMENSION = """
            dimensions:
              s: {key: [%s], valid_from: since, deleted: gone, personal: {subject: who, columns: [email]},
                  capture: {query: "select * from orders where id < 3"},
                  columns: {id: integer, who: text, email: text, amount: integer, since: timestamp, gone: boolean}}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    static Stream<String> definitions() {
        return Stream.of(
                CHANGING,
                STREAM.formatted("id: id,", ""),
                STREAM.formatted("", ""),
                STREAM.formatted("id: uid, changes: {deleted: gone},", ", gone: boolean, uid: {compute: who || id}"),
                DIMENSION.formatted("who"),
                DIMENSION.formatted("id"));
    }

    private void start(String yaml) {
        bench.rows(SOURCE);
        bench.apply(yaml);
        bench.tidemark("capture").succeeded();
    }

    private void assertCapturesNothing() {
        Stream.of("capture --json", "capture --json --full").forEach(command -> {
            JsonNode captured =
                    bench.tidemark(command.split(" ")).succeeded().json().get(0);
            assertThat(Stream.of("rows", "edited", "gone")
                            .map(key -> captured.get(key).asInt()))
                    .as(command)
                    .containsOnly(0);
        });
    }

    @ParameterizedTest
    @MethodSource("definitions")
    void noCaptureBringsASubjectBack(String yaml) {
        start(yaml);

        assertThat(bench.tidemark("erase", "who=victim").succeeded().err())
                .contains("which s captures, still has who 'victim'");

        assertCapturesNothing();
        assertThat(bench.tidemark("capture").err()).contains("still has 1 row of erased subjects");
        assertThat(People.leaks(bench, "victim")).isEmpty();
        bench.rows("delete from orders where who = 'victim'");
        bench.tidemark("capture", "--full").succeeded();
        assertThat(bench.value("select count(*) from tidemark_store.suppressed_subjects"))
                .isEqualTo("0");
    }

    @ParameterizedTest
    @MethodSource("definitions")
    void noCaptureRefillsOldRows(String yaml) {
        start(yaml);

        bench.tidemark("erase", "--older-than", "0s").succeeded();

        assertCapturesNothing();
        assertThat(People.leaks(bench, "example.com")).isEmpty();
    }

    @Test
    void anErasedOrderStillFollowsItsEditsAndAnOrderThatChangesHandsGetsItsNewOwner() {
        start(CHANGING);
        bench.tidemark("erase", "who=victim").succeeded();
        String order = "select left(who, 7), coalesce(email, '-'), amount from tm_p.latest where id = 1";

        bench.rows("update orders set amount = 11, edited = '2020-01-02' where id = 1");
        bench.run();
        assertThat(bench.value(order)).isEqualTo("erased-|-|11");

        bench.rows("update orders set who = 'heir', email = 'heir@example.com', edited = '2020-01-03' where id = 1");
        bench.run();
        assertThat(bench.value(order)).isEqualTo("heir|heir@example.com|11");
    }

    @Test
    void aNewEventOfTheSubjectCountsEvenInAStreamWithoutIds() {
        start(STREAM.formatted("", ""));
        bench.tidemark("erase", "who=victim").succeeded();
        bench.rows(
                "insert into orders values (4, 'victim', null, 80, '2020-01-01', '2020-01-01 00:30'), (5, 'other', null, 160, '2020-01-01', '2020-01-01')");

        bench.run();

        assertThat(bench.value("select sum(amount), count(*) filter (where who = 'victim') from tm_p.enriched"))
                .isEqualTo("310|1");
    }

    @Test
    void aKeyThatTheSourceHasAlreadyLostLeavesNoHashAndIsNotEnded() {
        start(DIMENSION.formatted("who"));
        bench.rows("delete from orders where who = 'victim'");

        assertThat(bench.tidemark("erase", "who=victim").succeeded().err()).isEmpty();

        assertThat(bench.value("select count(*) from tidemark_store.suppressed_subjects"))
                .isEqualTo("0");
        assertCapturesNothing();
    }

    @Test
    void aSourceThatCannotBeReadIsTakenToHaveTheSubject() {
        start(CHANGING);
        bench.rows("alter table orders rename to away");

        assertThat(bench.tidemark("erase", "who=victim").succeeded().err()).contains("may still have the subjects");

        bench.rows("alter table away rename to orders");
        assertCapturesNothing();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rowsThatTheSourceAnonymisesItselfDoNotCountTwice(boolean sourceComesFirst) {
        start(STREAM.formatted("", ""));
        String anonymise = "update orders set who = 'removed', email = null where who = 'victim'";
        bench.rows(sourceComesFirst ? anonymise : "select");
        bench.tidemark("erase", "who=victim").succeeded();
        bench.rows(anonymise + "; insert into orders values (1, 'twin', null, 10)");

        bench.run();

        assertThat(bench.value("select count(*), sum(amount) from tm_p.enriched"))
                .isEqualTo("4|80");
    }

    @ParameterizedTest
    @ValueSource(strings = {"who=victim", "--older-than=0s"})
    void columnsThatAreDeclaredLaterBringNothingBack(String erased) {
        start(CHANGING);
        bench.rows(
                "alter table orders add phone text, add shop text default 'north'; update orders set phone = email || ' phone'");
        bench.tidemark("erase", erased).succeeded();
        bench.apply(CHANGING.replace("[email]", "[email, phone]")
                .replace("amount: integer", "amount: integer, phone: text, shop: text"));

        bench.run();

        assertThat(People.leaks(bench, "victim@")).isEmpty();
        assertThat(bench.value("select shop from tm_p.latest where id = 1")).isEqualTo("north");
    }

    @Test
    void aSourceThatIsEmptyIsTakenToHaveTheSubject() {
        start(CHANGING);
        bench.rows("create table spare as table orders; truncate orders");
        assertThat(bench.tidemark("erase", "who=victim").succeeded().err()).contains("It is empty");

        bench.rows("insert into orders table spare");

        assertCapturesNothing();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOrderThatLosesOnlyItsSubjectDoesNotKeepThePersonalValues(boolean sourceComesFirst) {
        start(CHANGING);
        String orphan = "update orders set who = null where who = 'victim'";
        bench.rows(sourceComesFirst ? orphan : "select");
        bench.run();
        bench.tidemark("erase", "who=victim").succeeded();
        bench.rows(orphan + "; insert into orders values (4, null, 'guest@example.com', 80)");

        bench.run();

        assertThat(People.leaks(bench, "victim")).isEmpty();
        assertThat(bench.rows("select id, coalesce(email, '-') from tm_p.latest where who is null order by 1"))
                .containsExactly("1|-", "4|guest@example.com");
        bench.rows("select run_id from tidemark.runs")
                .forEach(run -> bench.tidemark("rerun", run).succeeded());
    }
}
