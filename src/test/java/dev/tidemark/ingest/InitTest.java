package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class InitTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    private Path output() {
        return bench.folder().resolve("drafted.yaml");
    }

    private Reply init(String... arguments) {
        return bench.tidemark(
                Stream.concat(Stream.of("init", "--json", "--output", output().toString()), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    /** Has a shell split each printed command, and carries it out. Gives what the last one printed. */
    private String follow(Reply init) throws IOException {
        String out = "";
        for (var step : init.succeeded().json().get("next")) {
            Process shell =
                    new ProcessBuilder("sh", "-c", "tidemark() { printf '%s\\0' \"$@\"; }; " + step.asString()).start();
            out = bench.tidemark(Processes.finish(shell).out().split("\0"))
                    .succeeded()
                    .out();
        }
        return out;
    }

    @Test
    void anExportLeadsToAResultByThePrintedCommands() throws IOException {
        String file = bench.file("Order's $(x) 2026-01.csv", """
                Orders; exported in January

                Order ID;Placed At;城市;Zip;Amount;Paid;"a: ""b"" #c";null
                1;13/01/2026 09:00:00;北京;0150;1.234,50;yes;"{""a"": 1}";NA
                2;13/01/2026 09:00:50;上海;5003;10;no;[];7
                3;13/01/2026 09:00:30;北京;0150;0,5;no;;8
                4;soon;上海;5003;1;yes;;9
                """);

        Reply reply = init(file);

        assertThat(follow(reply)).contains("北京", "1235.00");
        assertThat(reply.err()).contains("1 bad row", "'soon'");
        assertThat(output())
                .content(UTF_8)
                .contains(
                        "    id: order_id",
                        "time: placed_at",
                        "column_3: {type: text, header: \"城市\"}",
                        "zip: {type: text",
                        "amount: {type: decimal",
                        "paid: {type: boolean",
                        "a_b_c: {type: json",
                        "null_value: {type: integer",
                        "decimal_mark: comma",
                        "date_order: dmy",
                        "delay: 30s");
    }

    @Test
    void filesWithTheSameColumnsAreOneInputAndOneWithoutATimeIsADimension() throws IOException {
        follow(init(
                bench.file("clicks-1.jsonl", "{\"id\": \"1\", \"ts\": 1769851800000, \"user_id\": 7}\n"),
                bench.file("clicks-2.jsonl", "{\"id\": \"1\", \"ts\": 1769851801000, \"user_id\": 8}\n"),
                bench.file("users.csv", "country,user_id\nNO,7\nNO,8\n"),
                bench.file("rates.csv", "code,valid_from,valid_to,rate\nEUR,2026-01-01,,1.1\n")));

        assertThat(output())
                .content(UTF_8)
                .contains(
                        "id: text",
                        "# id: id  # would leave out 1 row",
                        "ts: {type: timestamp, format: epoch_ms}",
                        "key: [user_id]",
                        "country: text",
                        "valid_to: valid_to");
        assertThat(bench.value("select sum(events) from tm_clicks_per_minute.windows"))
                .isEqualTo("2");
    }

    @Test
    void tablesAreCapturedWithTheirOwnTypes() throws IOException {
        bench.rows("""
                create table "Sales" (id serial primary key, sold_at timestamp, code text, total money, tags text[]);
                insert into "Sales" values (default, '2026-01-01', '12', 2.5, '{a}');
                create table shops (id uuid primary key, deleted text);
                insert into shops values (gen_random_uuid(), 'no')""");

        assertThat(follow(init("--table", "public.\"Sales\"", "--table", "shops")))
                .contains("2.50");
        assertThat(output()).content(UTF_8).contains("cursor: id", "code: text", "tags: json", "deleted: deleted_2");
        assertThat(bench.value("select valid_from from tidemark_in.shops")).isEqualTo("-infinity");
    }

    @Test
    void itAsksWhereAFileIsAmbiguousAndNeverOverwrites() {
        String file = bench.file("days.csv", "day,n\n03/04/2026,1\n");

        init(file).failed(2, "days.csv:2", "--date-order");
        init(bench.file("bare.csv", "2026-01-01,1\n2026-01-02,2\n")).failed(2, "no header");
        assertThat(output()).doesNotExist();
        init(file, "--date-order", "mdy").succeeded();
        init(file, "--date-order", "dmy").failed(2, "exists already");
        assertThat(output()).content(UTF_8).contains("date_order: mdy");
    }
}
