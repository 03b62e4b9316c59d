package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    private Path output() {
        return Drafting.output(bench);
    }

    private Reply init(String... arguments) {
        return Drafting.init(bench, arguments);
    }

    private String follow(Reply init) {
        return Drafting.follow(bench, init);
    }

    @Test
    void anExportLeadsToAResultByThePrintedCommands() {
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
    void filesWithTheSameColumnsAreOneInputAndOneWithoutATimeIsADimension() {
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
    void tablesAreCapturedWithTheirOwnTypes() {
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
        init(bench.file("bare.csv", "2026-01-01,1\n2026-01-02,2\n"), "--header").failed(2, "no header");
        assertThat(output()).doesNotExist();
        init(file, "--date-order", "mdy").succeeded();
        init(file, "--date-order", "dmy").failed(2, "exists already");
        assertThat(output()).content(UTF_8).contains("date_order: mdy");
    }

    /** Lines are separated by slashes, and the draft's expected parts by semicolons. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            plans.csv      | id,account_id,plan,valid_from/1,7,a,2024-01-01/2,7,b,2024-02-01/3,8,a,2024-01-01 | key: [account_id];id, which seems to number
            products.csv   | product_id,category_id,valid_from/1,7,2024-01-01/2,7,2024-02-01                  | key: [product_id];Also considered: category_id
            dim_staff.csv  | staff_sk,email,grade,start_date,end_date/1,a@x,1,2024-01-01,2024-02-01/2,a@x,2,2024-02-01, | dimensions:;key: [email];valid_to: end_date
            legs.csv       | leg_id,bike,start_time,end_time/1,a,2024-01-01 09:00,2024-01-01 09:10/2,a,2024-01-01 10:00, | streams:;time: start_time;Also considered: a dimension
            accounts.csv   | id,tier,_fivetran_start,_fivetran_end,_fivetran_active/1,a,2024-01-01 00:00:00,2024-01-31 23:59:59.999,false/1,b,2024-02-01 00:00:00,9999-12-31 23:59:59.999,true | key: [id];inclusive_end: millisecond
            fees.csv       | shop,card,fee,valid_from,valid_to/a,visa,1,2024-01-01,/a,amex,2,2024-01-02,/b,visa,1,2024-01-01, | key: [shop, card]
            stock.csv      | sku,depot,on_hand/A,north,1/A,south,2/B,north,3                                  | key: [sku, depot]
            vat.csv        | valid_from,percent/2020-01-01,19/2020-07-01,16                                   | key: []
            owners.csv     | owner_id,name,valid_from,revision/1,a,2024-01-01,2/1,b,2024-01-01,1              | key: [owner_id];version: revision
            users.csv      | id,city,_ab_cdc_updated_at,_ab_cdc_deleted_at,_ab_cdc_cursor/1,a,2024-01-01T00:00:00Z,,1/1,a,2024-01-02T00:00:00Z,2024-01-02T00:00:00Z,2 | valid_from: ab_cdc_updated_at;version: ab_cdc_cursor;is not null
            lines.csv      | Op,commit_ts,cart_id,line_no,qty/I,2024-01-01 09:00,1,1,5/I,2024-01-01 09:01,1,2,5/I,2024-01-01 09:02,2,1,5 | key: [cart_id, line_no]
            orders.csv     | op,commit_ts,lsn,order_id,placed_at/I,2024-01-01 09:00,1,1,2024-01-01 08:59/D,2024-01-02 09:00,2,1,2024-01-01 08:59 | streams:;id: order_id;changes: {version: lsn, deleted: deleted};time: placed_at
            user_history.csv | user_id,city,updated_at/1,a,2024-01-01/1,b,2024-02-01                          | key: [user_id];valid_from: updated_at
            clashes.csv    | shop_id,city,valid_from/1,a,2024-01-01/1,b,2024-01-01                            | key: [shop_id];check this: in 1 row
            mails.csv      | message_id,event,at/m,sent,2024-01-01 09:00/m,opened,2024-01-01 09:05            | # id: message_id
            plough.csv     | event_id,dvce_created_tstamp,collector_tstamp,derived_tstamp/a,2024-01-01 09:00,2024-01-01 09:02,2024-01-01 09:01 | time: derived_tstamp;arrival: collector_tstamp
            orders.csv     | placed_at,coupon_valid_from/2024-05-01,2024-01-01 | time: placed_at
            trades.csv     | 3900000000,67000.10,1729814400000/3900000001,67000.20,1729814400500 | time: column_3
            paypal.csv     | Date,Time,TimeZone,Gross/2024-01-13,23:00:00,PST,5 | at time zone "time_zone"
            shifts.csv     | date,time,v/2024-01-13,10:00:00+02:00,5 | ::timetz
            oracle.csv     | created_at,birth_date/14-NOV-98 01.02.03.000000 PM,14-NOV-48 | time: created_at
            ga.jsonl       | {"event_date": "20241025", "event_timestamp": "1729814400000000"} | time: event_timestamp;format: epoch_us
            tanks.csv      | ts,Temp (C),volume,unit/2024-01-01 09:00,20,1.5,l/2024-01-01 09:01,21,2,m3 | unit: "°C";unit: "l", unit_column: unit
            cells.csv      | at,voltage [mV],load/2024-01-01 09:00,3300,1.5 kW/2024-01-01 09:01,3310,900 W     | voltage: {type: decimal, unit: "mV";load: {type: decimal, unit: "kW"
            """)
    void rolesAreDraftedFromNamesAndCheckedOnTheRows(String name, String lines, String parts) {
        follow(init(bench.file(name, lines.replace('/', '\n'))));

        assertThat(output()).content(UTF_8).contains(parts.split(";"));
    }

    /** Each case looks up the key 1 on 15 April, and must find B. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            dim_item.csv | item_key,item_id,v,effective_date,expiry_date/4,1,B,2026-04-10,9999-12-31/3,1,X,2026-04-10,2026-04-09/1,1,A,2026-01-01,2026-04-09
            spans.csv    | item_id,v,valid_from,valid_to/1,B,2026-04-10,/1,X,2026-04-10,2026-04-10/1,A,2026-01-01,2026-04-10
            feed.csv     | item_id,v,_change_type,_commit_version,_commit_timestamp/1,A,insert,1,2026-04-01/1,B,insert,2,2026-04-10/1,A,delete,2,2026-04-10
            dms.csv      | Op,dms_timestamp,item_id,v/I,2026-04-01 00:00:00,1,A/U,2026-04-10 00:00:00,1,B/U,2026-04-20 00:00:00,1,C
            members.csv  | op,commit_ts,item_id,v,since/I,2026-04-01,1,B,2020-01-01/U,2026-04-20,1,C,2020-01-01
            bare_log.csv | Op,item_id,v/I,1,A/I,2,X/U,1,B
            items.csv    | item_id,v,ds/1,A,2026-04-01/1,B,2026-04-14/1,C,2026-04-16
            items.jsonl  | {"schema": {}, "payload": {"after": {"id": 1, "v": "B"}, "ts_ms": 1775001600000, "op": "c"}}/{"schema": {}, "payload": {"before": {"id": 2}, "ts_ms": 1775001700000, "op": "d"}}/{"schema": null, "payload": null}
            items.jsonl  | {"after": {"id": 1, "v": "B"}, "ts_ms": 1775001600000, "op": "c"}/{"after": {"id": 2, "v": "X"}, "ts_ms": 1775001700000, "op": "c"}/{"after": null, "ts_ms": 1779001600000, "op": "t"}
            """)
    void awkwardHistoriesAreDraftedRightly(String name, String lines) {
        follow(init(
                bench.file("orders.csv", "item_id,at\n1,2026-04-15\n"), bench.file(name, lines.replace('/', '\n'))));

        assertThat(bench.value("select v from tm_orders_per_day.enriched")).isEqualTo("B");
    }

    @Test
    void twoDigitDatesThatCanBeReadInSeveralWaysAreNotGuessed() {
        Reply reply =
                init(bench.file("log.csv", "date,v\n24/10/25,1\n24/10/26,2\n")).succeeded();

        assertThat(reply.err()).contains("log.date is text", "d/M/yy or yy/MM/dd");
    }

    @Test
    void customersBesideOrdersAreLookedUpAlthoughTheyHaveATime() {
        follow(init(
                bench.file("orders.csv", "customer_id,at\n1,2024-05-01\n"),
                bench.file("customers.csv", "id,city,signed_up\n1,Oslo,2023-01-01\n")));

        assertThat(bench.value("select city from tm_orders_per_day.enriched")).isEqualTo("Oslo");
    }

    @Test
    void datedFilesOfADimensionAreLoadedAsSnapshots() {
        follow(init(
                bench.file("shops_2024-05-01.csv", "shop_id,city\n1,Oslo\n2,Rome\n"),
                bench.file("shops_2024-05-02.csv", "shop_id,city\n1,Oslo\n")));

        assertThat(bench.rows("select shop_id, valid_from, deleted from tidemark_in.shops order by _seq"))
                .containsExactly("1|2024-05-01|f", "2|2024-05-01|f", "2|2024-05-02|t");
    }

    @Test
    void aLookupBridgesNamesAndTypesAndAMapStaysWhole() {
        String tags = IntStream.range(0, 200).mapToObj(n -> "\"t" + n + "\": 1").collect(joining(", ", "{", "}"));

        follow(init(
                bench.file(
                        "visits.jsonl",
                        "{\"at\": \"2024-05-01T09:00:00Z\", \"name\": \"x\", \"company\": {\"id\": \"7\"}, \"tags\": "
                                + tags + "}\n"),
                bench.file("companies.csv", "id,name\n7,Acme\n"),
                bench.file("colours.csv", "code,shade\nr,red\n")));

        assertThat(bench.value("select companies_name, tags ->> 't199' from tm_visits_per_hour.enriched"))
                .isEqualTo("Acme|1");
        assertThat(output()).content(UTF_8).contains("No lookup of colours");
    }

    @Test
    void aCapturedHistoryTableIsKeyedByItsNaturalKey() {
        bench.rows("""
                create table tiers (tier_key serial primary key, customer_id int, tier text, valid_from date, valid_to date);
                insert into tiers values (1, 7, 'a', '2024-01-01', '2024-01-31'), (2, 7, 'x', '2024-02-01', '2024-01-31'), (3, 7, 'b', '2024-02-01', '9999-12-31')""");

        follow(init("--table", "tiers"));

        assertThat(output()).content(UTF_8).contains("key: [customer_id]", "    inclusive_end: day");
        assertThat(bench.rows("select tier from tidemark_in.tiers order by _seq"))
                .containsExactly("a", "b");
    }
}
