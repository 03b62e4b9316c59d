package dev.tidemark.store.expression;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionsTest {
    private static final String STREAM = """
            streams:
              s: {id: id, time: at, columns: {id: text, at: timestamp, v: integer, fee: decimal, doc: json, order: text}}
            pipelines:
              p:
                from: s
            """;
    private static final String HEADER = "id,at,v,fee,doc,order\n";

    /** A database whose own collation and zone would give other answers. */
    @RegisterExtension
    final Workbench bench =
            Workbench.untouched("template template0 encoding 'UTF8' locale_provider icu icu_locale 'en-US'");

    private static String derive(String... expressions) {
        return IntStream.range(0, expressions.length)
                .mapToObj(i -> "      x" + i + ": |-\n        " + expressions[i] + "\n")
                .collect(joining("", STREAM + "    derive:\n", ""));
    }

    @Test
    void whatCouldAnswerOtherwiseTomorrowIsRefused() {
        bench.rows("create function public.rate() returns int stable language sql as 'select 1'");
        List<String> refused = List.of(
                "now()",
                "random()",
                "(select 1)",
                "rate()",
                "current_date",
                "user",
                "age(at) > '1 day'",
                "at < 'now'",
                "'today'::date",
                "'tomorrow'::text::timestamptz",
                "sum(v)",
                "generate_series(1, v)",
                "row_number() over ()",
                "r::text",
                "ctid::text",
                "current_setting('timezone')",
                "id collate \"en-x-icu\"",
                "v) from r; select (1",
                "v; drop table r",
                "'open",
                "1 / 0",
                "at - at",
                "fees",
                "order");

        Reply reply = bench.tryApply(derive(refused.toArray(String[]::new)));

        reply.failed(
                2, "has " + refused.size() + " errors", "calls rate(), which is not immutable", "Did you mean 'fee'?");
        assertThat(bench.rows("select from tidemark_store.definitions")).isEmpty();
    }

    @Test
    void expressionsAreEvaluatedInUtcAndCollationC() {
        bench.rows("alter database " + bench.name() + " set timezone = 'Asia/Tokyo'");
        bench.rows("create function public.twice(bigint) returns bigint immutable language sql as 'select 2 * $1'");
        bench.apply(derive(
                "at + interval '1 day'",
                "at::date",
                "to_char(at, 'HH24 Mon')",
                "id < 'B'",
                "doc ->> 'a' < 'B'",
                "doc ? 'a'",
                "twice(v) -- a comment; with )",
                "x6 * fee",
                "sqrt(v)",
                "\"order\" || ' now; {?}'",
                "doc -> 'a'",
                "null",
                "case id when 'a' then substring(id from 'a') end",
                "at at time zone 'Asia/Tehran'",
                "v in (1, 4) and id like 'a%'"));
        bench.load("s", HEADER + "a,2026-01-01T23:00:00Z,4,1.50,\"{\"\"a\"\": \"\"a\"\"}\",\"q\"\"\\,\"\n");

        bench.run();

        assertThat(bench.value(
                        "select x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14 from tm_p.enriched"))
                .isEqualTo(
                        "2026-01-02 23:00:00+00|2026-01-01|23 Jan|f|f|t|8|12.00|2|q\"\\, now; {?}|\"a\"||a|2026-01-02 02:30:00+00|t");
    }

    @Test
    void aRowOnWhichAnExpressionFailsIsInvalidAndTheOthersGoOn() {
        bench.apply(derive(
                        "10 / v",
                        "\"order\"::timestamptz",
                        "nullif(id, id)::numeric",
                        "case when v = 7 then 'NaN' else fee end")
                + "    where: v <> 1\n    require: {large: 1 / (v - 1) >= 0, paid: fee > 0}\n");
        bench.load(
                "s",
                HEADER
                        + "ok,2026-01-01,2,1,,2026-01-01\nzero,2026-01-01,0,1,,\none,2026-01-01,1,1,,\nfree,2026-01-01,2,,,\n"
                        + "clock,2026-01-01,2,1,,now\nnan,2026-01-01,7,1,,\nnow,2026-01-01,2,1,,\n");

        bench.run();

        assertThat(
                        bench.rows(
                                "select t._event_id, _outcome, _detail from tm_p.trace t left join tm_p.rejects using (_seq) order by _seq"))
                .containsExactly(
                        "ok|accepted|",
                        "zero|invalid|division by zero.",
                        "one|filtered|",
                        "free|invalid|the requirement 'paid' is not met",
                        "clock|invalid|a text such as 'now' is cast to a time, which no rerun could repeat",
                        "nan|invalid|'x3' is not a finite number",
                        "now|accepted|");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "json_value(doc, '$.t' returning timestamptz)",
                "json_value(doc, '$.t' returning date default '2000-01-01' on error)",
                "(json_query(doc, '$.t' returning timestamptz[] with wrapper))[1]",
                "(doc ->> 't')::timestamp(0)::date",
                "(left(id, 1) || substr(doc ->> 't', 2))::date",
                "lower(('[' || (doc ->> 't') || ',)')::tstzrange)",
                "(doc ->> 't')::moment::timestamptz",
                "(array[doc ->> 't']::date[])[1]"
            })
    void everyWayFromATextToATimeStopsTheRowThatReadsTheClock(String expression) {
        assumeTrue(!expression.contains("json_") || Integer.parseInt(bench.value("show server_version_num")) >= 170000);
        bench.rows("create domain moment as timestamptz");
        bench.apply(derive(expression, "at::date", "doc ->> 'note'"));
        String row = "%s,2026-01-01,1,1,\"{\"\"t\"\": \"\"%<s\"\", \"\"note\"\": \"\"today\"\"}\",\n";
        bench.load("s", HEADER + row.formatted("now") + row.formatted("2026-05-06"));
        bench.run();

        assertThat(bench.rows("select id, x0::date, x2 from tm_p.enriched"))
                .containsExactly("2026-05-06|2026-05-06|today");
        assertThat(bench.value("select _detail from tm_p.rejects")).contains("no rerun could repeat");
    }
}
