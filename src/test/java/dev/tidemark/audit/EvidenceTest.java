package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.evidence.PackVerification;
import dev.tidemark.testing.Pack;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What goes into a pack, and that a replay of it gives the same again. */
class EvidenceTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    private static void assertVerifies(Path pack) {
        assertThat(Pack.verify(pack).differences()).isEmpty();
    }

    @Test
    void everyKindOfPipelineVerifiesAfterEveryKindOfChange() {
        History history = new History(bench, Integer.getInteger("tidemark.evidence.seed", 3));
        bench.run("--threads", "1");
        bench.tidemark("label", "current", "before").succeeded();
        for (History.Change change : History.Change.values()) {
            history.make(change);
        }
        bench.run("--threads", "1");

        PackVerification found = Pack.verify(bench.evidence("before", "current"));

        assertThat(found.differences()).isEmpty();
        assertThat(found.index().comparisons()).hasSize(History.WINDOWED.size() + History.ROW_BY_ROW.size());
    }

    @Test
    void itHoldsNoOtherInputOrRowAndNoCredential() throws IOException {
        bench.rows("create table secret_source as select 'x' as shop, 'Oslo' as city");
        bench.apply("""
                streams: # the secret remark
                  sales: {time: at, columns: {at: timestamp, shop: text, note: text}}
                  secret_stream: {time: at, columns: {at: timestamp}}
                dimensions:
                  shops:
                    key: shop
                    deleted: gone
                    columns: {shop: text, city: text, gone: boolean}
                    capture: {query: "select * from secret_source where 'secret' <> ''"}
                pipelines:
                  p:
                    from: sales
                    lookups: [{dimension: shops, select: [city]}]
                    webhook: http://127.0.0.1:1/secret
                    checks: {none: {kind: sql, severity: warn, query: select from secret_source where false}}
                  secret_pipeline: {from: secret_stream}
                """);
        bench.load("sales", "at,shop,note\n2026-01-01,x,secret because voided\n");
        bench.tidemark("void", "1").succeeded();
        bench.load("sales", "at,shop,note\n2026-01-01,x,wanted\n");
        bench.run("p");
        bench.load("sales", "at,shop,note\n2026-01-02,x,secret because later\n");

        Path file = bench.evidence("1");

        Pack pack = Pack.read(file);
        assertThat(pack.files().keySet())
                .allSatisfy(path -> assertThat(path + pack.text(path)).doesNotContain("secret"));
        assertThat(pack.text("results/p/run-1/enriched.csv")).contains("wanted,Oslo");
        assertVerifies(file);
    }

    @Test
    void aChainOfChangingRowsComesWithItsUpstreamsAndTheirDiffs() throws IOException {
        bench.apply("""
                streams:
                  s: {id: id, time: at, changes: true, columns: {id: text, at: timestamp, v: decimal}}
                pipelines:
                  days: {from: s, window: {type: calendar, unit: day}, aggregates: {total: sum(v), all: list(v)}, late: {allowed: forever}}
                  months: {from: days, window: {type: calendar, unit: month}, aggregates: {total: sum(total)}}
                """);
        bench.load("s", "id,at,v\na,2026-01-01,1.50\nb,2026-01-05,2\n");
        bench.run();
        bench.load("s", "id,at,v\na,2026-01-01,3.10\nc,2026-02-05,4\n");
        bench.run("--finish");

        Path file = bench.evidence("previous", "current", "--pipeline", "months");

        assertThat(Pack.read(file).text("diffs/days/run-1-to-3/diff_events.csv"))
                .contains("amended");
        assertThat(Pack.read(file).text("diffs/months/run-2-to-4/diff.csv")).contains("upstream");
        assertVerifies(file);
    }

    @Test
    void oddValuesAndAnotherCollationAndHistoryChangeNothing() {
        try (Workbench english = Workbench.untouched("template template0 locale_provider icu icu_locale 'en'")) {
            String yaml = """
                    streams:
                      s:
                        time: at
                        columns: {at: timestamp, k: text, j: json, loud: {compute: upper(k)}, "no": {type: text, header: "null"}}
                    dimensions:
                      d: {key: k, columns: {k: text, v: decimal}}
                    pipelines:
                      p: {from: s, lookups: [{dimension: d, select: [v]}], window: {type: tumbling, size: 1d}, group_by: [k, j],
                          aggregates: {total: sum(v)}, late: {allowed: forever}}
                    """;
            english.apply(yaml.replace("{total: sum(v)}", "{old: count, most: max(v)}"));
            english.apply(yaml);
            english.rows("""
                    insert into tidemark_in.s (at, k, j) select '2026-01-01Z', k, j::jsonb
                    from unnest(array['a', 'B', '', null, E'\\n\\\\.\\n', '"', 'é😀']) as k, unnest(array['"a"', '"B"', 'null', null]) as j""");
            english.load("d", "k,v\na,1.0\nB,2\n");
            english.run();
            english.load("d", "k,v\na,3\nB,2\n");
            english.run();
            english.load("d", "k,v\nB,2\na,3\n");
            english.run();

            assertVerifies(english.evidence("1", "3"));
        }
    }

    @Test
    void runsOnEarlierCutsVerifyInEitherOrder() {
        Shop.open(bench);
        Shop.sell(bench, "f 00:15 00:15 x 1");
        bench.tidemark("void", "2").succeeded();
        bench.apply(Shop.DEFINITION.replace("amount: decimal", "amount: decimal, note: text"));
        bench.run();
        bench.run("--cut", "1", "--until", "2026-03-02T09:01:15Z");

        assertVerifies(bench.evidence("3", "2"));
        assertVerifies(bench.evidence("2", "1"));
    }

    @Test
    void itCarriesTheUsersFunctionsOrSaysWhyItCannot() throws IOException {
        bench.rows("create schema tax; create function tax.rate() returns numeric language sql immutable return 1.25");
        bench.rows("create function gross(n numeric) returns numeric language sql immutable return n * tax.rate()");
        Shop.open(bench, Shop.DEFINITION.replace("sum(amount)", "sum(gross(amount))"));
        assertVerifies(bench.evidence("1"));
        Path refused = bench.folder().resolve("refused.zip");

        bench.rows(
                "create domain rate as numeric; create or replace function tax.rate() returns numeric language sql immutable return 2::rate");
        bench.tidemark("evidence", "1", "-o", refused.toString()).failed(2, "tax.rate() have changed");
        bench.run();
        bench.tidemark("evidence", "2", "-o", refused.toString()).failed(2, "depends on rate");
        bench.rows(
                "create table tax.rates as select 3 as r; create or replace function tax.rate() returns numeric language sql immutable as 'select r from tax.rates'; drop domain rate");
        bench.run();
        bench.tidemark("evidence", "3", "-o", refused.toString()).failed(2, "the table tax.rates");

        assertThat(refused).doesNotExist();
    }

    @Test
    void theSameRunsGiveTheSameSealAndAlteredOrPrunedOnesNone() throws IOException {
        Shop.open(bench);
        String seal = Pack.read(bench.evidence("1")).text("seal.txt").strip();
        Shop.moveToMolde(bench);
        bench.tidemark("void", "2").succeeded();
        bench.run();
        String file = bench.folder().resolve("again.zip").toString();

        assertThat(bench.tidemark("evidence", "1", "-o", file).succeeded().out())
                .contains(seal);

        Shop.edit(bench, "update tidemark_in.sales set amount = 3 where id = 'b'");
        bench.tidemark("evidence", "1", "-o", file).failed(2, "have been altered");
        bench.tidemark("prune", "--keep", "0").succeeded();
        bench.tidemark("evidence", "1", "-o", file).failed(2, "were pruned");
        assertThat(Pack.read(Path.of(file)).text("seal.txt")).startsWith(seal);
    }
}
