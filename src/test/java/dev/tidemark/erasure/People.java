package dev.tidemark.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.app.Application;
import dev.tidemark.app.RunPipelines;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunRequest;
import dev.tidemark.run.RunResources;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** A job with every operator over seeded people. Each value of those who will be erased has {@link #MARK} in it. */
final class People {
    static final String MARK = "victim";
    static final List<String> ERASED = List.of("user_id=victim0", "user_id=victim1", "user_id=victim2");

    static final String YAML = """
            streams:
              clicks:
                id: id
                time: at
                arrival: seen
                source: user_id
                personal: {subject: user_id, columns: [email, properties]}
                columns:
                  user_id: text
                  n: integer
                  email: text
                  properties: json
                  amount: integer
                  at: timestamp
                  seen: timestamp
                  id: {type: text, compute: "user_id || '-' || n"}
                  mailbox: {type: text, compute: "split_part(email, '@', 1)"}
              orders:
                id: id
                time: at
                arrival: seen
                changes: {deleted: gone}
                personal: {subject: user_id, columns: [address]}
                columns: {id: integer, user_id: text, address: text, amount: integer, gone: boolean, at: timestamp, seen: timestamp}
            dimensions:
              users:
                key: [user_id]
                valid_from: since
                personal: {subject: user_id, columns: [name]}
                columns: {user_id: text, name: text, tier: text, since: timestamp}
            pipelines:
              by_user:
                from: clicks
                watermark: {delay: 2s, idle: 5s}
                lookups: [{dimension: users, select: [name, tier]}]
                derive: {shout: upper(email)}
                window: {type: tumbling, size: 20s}
                group_by: [user_id, tier]
                aggregates: {n: count, total: sum(amount), last_name: last(name), shouts: list(shout), mailbox: max(mailbox)}
                late: {allowed: 40s}
                checks:
                  quoting: {kind: sql, query: "select user_id, email from tidemark_in.clicks where user_id like 'v%'", severity: warn}
              by_tier:
                from: by_user
                window: {type: tumbling, size: 60s}
                group_by: [tier]
                aggregates: {people: count_distinct(user_id), total: sum(total), names: list(last_name)}
              sliding:
                from: clicks
                watermark: {idle: 5s}
                window: {type: sliding, size: 20s, slide: 10s}
                aggregates: {people: count_distinct(user_id), total: sum(amount), newest: last(email), who: last(user_id)}
                late: {allowed: 0s, after: backfill}
              sessions:
                from: clicks
                watermark: {idle: 5s}
                window: {type: session, gap: 8s}
                group_by: [user_id]
                aggregates: {n: count, total: sum(amount)}
                late: {allowed: 60s}
              joined:
                from: clicks
                dedup: false
                watermark: {idle: 5s}
                join: {stream: orders, match: {user_id: user_id}, between: [-15s, 15s], type: left, select: {address: address}}
                late: {allowed: 10s}
              sorted:
                from: clicks
                watermark: {delay: 10s, idle: 5s}
                lookups: [{name: before, stream: clicks, match: {user_id: user_id}, strict: true, select: {email_before: email}}]
                sort: true
              checked:
                from: clicks
                derive: {number: "case when amount = 7 then user_id::integer end"}
              standing: {from: orders}
              spent:
                from: standing
                window: {type: tumbling, size: 30s}
                group_by: [user_id]
                aggregates: {total: sum(amount), sent_to: last(address)}
                late: {allowed: forever}
              history: {from: users}
            """;

    /** Checkpoints lie close together, so that a short history has several. */
    static final RunResources RESOURCES = new RunResources(2, 16, 16);

    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final int PEOPLE = 9;

    private final String url;
    private final Random random;
    private final List<String> orders = new ArrayList<>();
    private int clock;
    private int serial;

    People(String url, long seed) {
        this.url = url;
        random = new Random(seed);
    }

    Reply tidemark(String... arguments) {
        return Reply.of(Map.of("TIDEMARK_DB", url), new byte[0], arguments);
    }

    Reply erase() {
        return tidemark(Stream.concat(Stream.of("erase", "--reason", "victim1 asked"), ERASED.stream())
                .toArray(String[]::new));
    }

    private void load(String input, String csv) {
        Reply.of(Map.of("TIDEMARK_DB", url), csv.getBytes(UTF_8), "load", input, "-", "--quarantine")
                .succeeded();
    }

    private static String person(int number) {
        return (number < ERASED.size() ? MARK : "other") + number;
    }

    private static String time(int second) {
        return START.plusSeconds(second).toString();
    }

    /** Loads a night's rows of all three inputs, with one bad row of each kind of person. */
    void night(int rows) {
        StringBuilder users = new StringBuilder("user_id,name,tier,since\n");
        for (int number = 0; number < PEOPLE; number++) {
            if (clock == 0 || random.nextInt(4) == 0) {
                users.append("%1$s,Name of %1$s %2$d,t%3$d,%4$s\n"
                        .formatted(person(number), ++serial, random.nextInt(2), time(clock - 30)));
            }
        }
        StringBuilder clicks = new StringBuilder("user_id,n,email,properties,amount,at,seen\n");
        StringBuilder changes = new StringBuilder("id,user_id,address,amount,gone,at,seen\n");
        for (int i = 0; i < rows; i++) {
            String who = person(random.nextInt(PEOPLE));
            int at = ++clock - random.nextInt(random.nextInt(4) == 0 ? 60 : 2);
            serial += random.nextInt(10) == 0 ? 0 : 1;
            clicks.append("%1$s,%2$d,%1$s.%2$d@example.com,\"{\"\"ip\"\": \"\"%1$s\"\"}\",%3$d,%4$s,%5$s\n"
                    .formatted(who, serial, random.nextInt(9), time(at), time(clock)));
            if (orders.isEmpty() || random.nextBoolean()) {
                orders.add(orders.size() + "," + who + ",Street of " + who + ",%d,%b," + time(at) + ",%s\n");
            }
            changes.append(orders.get(orders.size() - 1 - random.nextInt(Math.min(orders.size(), 20)))
                    .formatted(clock, random.nextInt(12) == 0, time(clock)));
        }
        Stream.of(0, PEOPLE - 1)
                .forEach(number -> clicks.append(
                        "%1$s,0,%1$s@example.com,,much,%2$s,%2$s\n".formatted(person(number), time(clock))));
        load("users", users.toString());
        load("clicks", clicks.toString());
        load("orders", changes.toString());
    }

    void run(String... pipelines) {
        try (Application app = new Application(Workbench.open(url), Map.of())) {
            new RunPipelines(app, Engine.LOCAL, RESOURCES, Progress.SILENT).run(RunRequest.of(List.of(pipelines)));
        }
    }

    /** The other people's rows, and every count and sum, in the inputs and in all runs. */
    List<String> figures() {
        List<String> rows = new ArrayList<>();
        Stream.of(
                        "select c::text from tidemark_in.clicks as c where user_id like 'other%'",
                        "select o::text from tidemark_in.orders as o where user_id like 'other%'",
                        "select u::text from tidemark_in.users as u where user_id like 'other%'",
                        "select 'clicks', count(distinct user_id), count(distinct id), sum(amount), min(at) from tidemark_in.clicks",
                        "select 'matches', count(*) from tidemark_in.orders join tidemark_in.users using (user_id)",
                        "select content::text from tidemark.quarantine where content::text like '%other%'",
                        "select run_id, status, is_current, labels, rows, accepted, late, backfilled, duplicate, invalid, cancelled, watermark from tidemark.runs",
                        "select w::text from tm_by_user.windows_by_run as w where user_id like 'other%'",
                        "select 'by_user', _run_id, window_start, tier, n, total, _status from tm_by_user.windows_by_run",
                        "select r::text from tm_by_user.restatements as r where user_id like 'other%'",
                        "select 'restated', _run_id, window_start, tier, old_total, new_total, _causes from tm_by_user.restatements",
                        "select 'booked', _close, window_start, n, total from tm_by_user.booked",
                        "select 'by_tier', _run_id, window_start, tier, people, total from tm_by_tier.windows_by_run",
                        "select 'sliding', _run_id, window_start, people, total from tm_sliding.windows_by_run",
                        "select 'sessions', _run_id, window_start, window_end, n, total from tm_sessions.windows_by_run",
                        "select 'joined', _run_id, _left_index, _right_index, _status from tm_joined.matches_by_run",
                        "select 'sorted', _run_id, _position, _arrival_index from tm_sorted.ordered_by_run",
                        "select 'spent', _run_id, window_start, total from tm_spent.windows_by_run",
                        "select 'history', _run_id, tier, range_agg(tstzrange(_valid_from, _valid_to)) from tm_history.timeline_by_run group by 2, 3, user_id",
                        "select 'promoted', promotion_id, run_id, restated from tidemark.promotions")
                .forEach(query -> rows.addAll(Queries.rows(url, query)));
        return rows;
    }

    /** The tables that have the mark as text or as hex, and the tables whose statistics do. */
    static List<String> leaks(Workbench bench, String mark) {
        // Hex counts only inside a binary value, because it may be all digits, which a time or a measurement can also
        // have.
        String pattern = Stream.of(mark, mark.toUpperCase(Locale.ROOT))
                .map(text -> text + "|\\\\x[0-9a-f]*" + HexFormat.of().formatHex(text.getBytes(UTF_8)))
                .collect(joining("|", "'", "'"));
        String tables = bench
                .rows("select format('%I.%I', schemaname, tablename) from pg_tables where schemaname like 'tidemark%'")
                .stream()
                .map(table -> "select '" + table + "' from " + table + " as t where t::text ~ " + pattern)
                .collect(joining(" union "));
        return bench.asSuperuser(tables
                + " union select 'statistics of ' || tablename from pg_stats as s where schemaname like 'tidemark%' and s::text ~ "
                + pattern);
    }

    static Stream<String> spellings(String mark) {
        return Stream.of(mark, mark.toUpperCase(Locale.ROOT))
                .flatMap(text -> Stream.of(text, HexFormat.of().formatHex(text.getBytes(UTF_8))));
    }
}
