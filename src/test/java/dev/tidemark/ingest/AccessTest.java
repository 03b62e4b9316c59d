package dev.tidemark.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a role may see: of a capture's source, and of the rows that were set aside. */
class AccessTest {
    private static final String HIDE = "alter table shops enable row level security, force row level security";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private void capture(String source) {
        bench.rows("""
                create table shops as select 1 as id union select 2 order by 1;
                create policy second on shops using (id = 2);
                create view shop_view as table shops;
                create function shop_rows() returns setof shops language plpgsql as 'begin return query table shops; end'""");
        bench.apply("""
                streams: {s: {time: at, capture: {query: 'select id, make_date(2026, 1, 1) as at from shops', cursor: id, overlap: 0}, columns: {id: integer, at: timestamp}}}
                dimensions: {d: {key: [id], deleted: gone, capture: {%s}, columns: {id: integer, gone: boolean}}}
                pipelines: {p: {from: d}}
                """.formatted(source));
    }

    @ParameterizedTest
    @ValueSource(strings = {"table: shops", "table: shop_view", "query: select * from shop_rows()"})
    void rowSecurityThatHasComeDeletesNothingUntilItIsConfirmed(String source) {
        capture(source);
        assertThat(bench.run().err()).isEmpty();
        bench.rows(HIDE);

        bench.tidemark("run").failed(2, "Row security now applies", "capture d --confirm-row-security");
        assertThat(bench.rows("select id from tidemark_in.d where gone")).isEmpty();

        bench.tidemark("capture", "d", "--confirm-row-security").succeeded();
        assertThat(bench.rows("select id from tidemark_in.d where gone")).containsExactly("1");
        assertThat(bench.run().err()).contains("warning: row security applies");
    }

    @Test
    void rowSecurityThatHasGoneIsConfirmedTooAndTheCursorGoesBack() {
        capture("table: shops");
        bench.rows(HIDE);
        assertThat(bench.tidemark("capture", "s").succeeded().err()).contains("warning: row security applies");
        bench.rows("alter table shops disable row level security");

        assertThat(bench.tidemark("capture", "s").exited(2).err()).contains("no longer applies");
        assertThat(bench.tidemark("capture", "s", "--confirm-row-security")
                        .succeeded()
                        .err())
                .isEmpty();

        assertThat(bench.rows("select id from tidemark_in.s order by _seq")).containsExactly("2", "1");
    }

    @Test
    void anAnalystSeesBadRowsAndQuotedRowsOnlyWhereTheGoodOnesMayBeRead() {
        bench.apply("""
                streams: {open: &stream {time: at, columns: {at: timestamp}}, secret: *stream}
                pipelines: {p: {from: secret, checks: {c: {kind: sql, severity: warn, query: select 'classified'}}}}
                """);
        for (String input : List.of("open", "secret")) {
            bench.tidemark("load", input, "--quarantine", bench.file("rows.csv", "at,card\nnever," + input + "\n"))
                    .succeeded();
        }
        bench.run();
        try (Workbench other = new Workbench()) {
            String analyst = TestPostgres.urlAs(other.name(), bench.name());
            String cards = "select content ->> 'card' from tidemark.quarantine";
            bench.rows(
                    "grant usage on schema tidemark to public; grant select on all tables in schema tidemark to public");
            assertThat(Queries.rows(analyst, cards)).isEmpty();
            assertThat(Queries.rows(analyst, "select detail from tidemark.checks"))
                    .containsExactly("the query returned 1 row");

            bench.rows(
                    "grant usage on schema tidemark_in, tm_p to public; grant select on tidemark_in.open to public; grant insert on tidemark_in.secret to public");

            assertThat(Queries.rows(analyst, cards)).containsExactly("open");
            assertThat(Queries.rows(analyst, "select detail ~ 'classified' from tidemark.checks"))
                    .containsExactly("t");
            assertThat(bench.rows(cards)).containsExactlyInAnyOrder("open", "secret");
        }
    }
}
