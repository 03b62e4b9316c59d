package dev.tidemark.row;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.definition.Type;
import dev.tidemark.testing.Workbench;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RowEncodingTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void decimalsAreEncodedAndDecodedAsPostgresDoes() {
        Random random = new Random(1);
        List<BigDecimal> values = Stream.generate(() -> new BigDecimal(
                        new BigInteger(random.nextInt(140), random).multiply(BigInteger.valueOf(random.nextInt(3) - 1)),
                        random.nextInt(50) - 10))
                .limit(2000)
                .toList();
        List<byte[]> theirs = new ArrayList<>();
        String array = values.stream().map(BigDecimal::toPlainString).collect(joining(",", "'{", "}'::numeric[]"));
        bench.database()
                .run(transaction -> transaction
                        .copyOut("select v, trim_scale(v) from unnest(" + array + ") as v")
                        .forEach(theirs::add));

        for (int i = 0; i < values.size(); i++) {
            RowWriter exact = RowWriter.exact(0);
            exact.write(Type.DECIMAL, values.get(i));
            RowWriter canonical = RowWriter.canonical();
            canonical.write(Type.DECIMAL, values.get(i));

            RowReader row = RowReader.atField(theirs.get(i), 0);
            assertThat(new RowReader(exact.toBytes(), 0).readBytes()).isEqualTo(row.readBytes());
            assertThat(new RowReader(canonical.toBytes(), 0).readBytes()).isEqualTo(row.readBytes());
            assertThat((BigDecimal) RowReader.atField(theirs.get(i), 0).read(Type.DECIMAL))
                    .isEqualByComparingTo(values.get(i));
        }
    }

    @Test
    void everyTypePassesThroughLookupsGroupsAndAggregates() {
        bench.apply("""
                streams:
                  s:
                    time: day
                    zone: Asia/Shanghai
                    columns: {day: date, k: decimal, ok: boolean, doc: json, name: text}
                dimensions:
                  d: {key: [k], valid_from: since, columns: {k: decimal, since: date, tag: json, opened: date}}
                pipelines:
                  p:
                    from: s
                    lookups: [{dimension: d, select: [tag, opened]}]
                    window: {type: tumbling, size: 1d, offset: -8h}
                    group_by: [k, opened]
                    aggregates: {oks: list(ok), docs: last(doc), days: list(day), xmax: max(name), tags: first(tag)}
                    late: {allowed: 0s}
                """);
        bench.load("d", "k,since,tag,opened\n2.5,-infinity,\"{\"\"a\"\":1}\",1969-07-20\n");
        bench.load(
                "s", "day,k,ok,doc,name\n2026-01-02,2.50,true,[1],\uD83D\uDE00\n2026-01-02,2.500,false,null,\uFFFD\n");

        bench.run();

        assertThat(bench.rows("select window_start, k, opened, oks, docs, days, xmax, tags from tm_p.windows"))
                .containsExactly(
                        "2026-01-01 16:00:00+00|2.5|1969-07-20|{t,f}|null|{2026-01-02,2026-01-02}|\uD83D\uDE00|{\"a\": 1}");
    }
}
