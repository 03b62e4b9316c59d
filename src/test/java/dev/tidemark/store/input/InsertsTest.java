package dev.tidemark.store.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that producers store with INSERT or COPY. */
class InsertsTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void define() {
        bench.apply("""
                streams:
                  s: &stream {time: at, columns: {v: integer, at: timestamp}}
                  other: *stream
                pipelines: {p: {from: s, window: {type: tumbling, size: 1d}, aggregates: {total: sum(v)}, late: {allowed: forever}}}
                """);
    }

    private static String insert(int value) {
        return "insert into tidemark_in.s (v, at) values (" + value + ", '2026-01-01Z');";
    }

    private String total() {
        bench.run();
        return bench.value("select total from tm_p.windows");
    }

    @Test
    void areSeenUnderTheReplicaRoleAndAfterTheirTriggersWereOff() {
        bench.asSuperuser("set session_replication_role = replica;" + insert(1));
        assertThat(total()).isEqualTo("1");

        bench.rows("alter table tidemark_in.s disable trigger user;" + insert(2)
                + "alter table tidemark_in.s enable trigger user;" + insert(4));
        assertThat(total()).isEqualTo("7");

        bench.asSuperuser("set session_replication_role = replica;" + insert(8));
        assertThat(total()).isEqualTo("15");
        bench.tidemark("verify", "1").succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"infinity", "-infinity", "10001-01-01", "0002-01-01 BC"})
    void areRefusedWithAnArrivalThatNoRunCouldReplay(String arrival) {
        assertThatThrownBy(() ->
                        bench.rows("insert into tidemark_in.s (at, _arrived_at) values (now(), '" + arrival + "')"))
                .hasMessageContaining("years 1 to 9999");
    }

    @Test
    void areVoidedLikeALoad() {
        bench.rows(insert(1) + insert(2) + "insert into tidemark_in.other values (0, now());" + insert(4) + insert(8));
        bench.load("s", "v,at\n16,2026-01-01\n");
        assertThat(total()).isEqualTo("31");
        assertThat(bench.tidemark("loads", "s", "--inserts", "--json").json().findValuesAsString("insert_id"))
                .containsExactly("5", "4", "2", "1");

        assertThat(bench.tidemark("void", "--insert", "1").succeeded().out()).contains("1 row of s, from insert 1");
        assertThat(bench.tidemark("void", "--insert", "1").succeeded().out()).contains("voided already");
        bench.tidemark("void", "--insert", "1-4").failed(2, "other and s", "--input");
        bench.tidemark("void", "--insert", "6").failed(2, "Nothing was stored by insert 6");
        bench.tidemark("void").failed(2, "--insert");
        bench.tidemark("void", "--insert", "1-4", "--input", "s").succeeded();

        assertThat(bench.value("select voided_since from tidemark.status")).isEqualTo("3");
        assertThat(total()).isEqualTo("24");
        assertThat(bench.rows("select _causes from tm_p.diff(1, 2)")).containsExactly("{voided}");
        assertThat(bench.rows("select insert_id from tidemark.inserts where is_voided order by 1"))
                .containsExactly("1", "2", "4");
        bench.tidemark("rerun", "1").succeeded();
    }
}
