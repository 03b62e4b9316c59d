package dev.tidemark.audit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.server.Server;
import dev.tidemark.server.ServerOptions;
import dev.tidemark.testing.Client;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A user's name must never be taken for one of Tidemark's own, so giving it a prefix changes nothing but the name. */
class NamesTest {
    private static final String PREFIX = "zz9";
    private static final Pattern ALIAS =
            Pattern.compile("\\bas ([a-z][a-z0-9_]*)|\\b([a-z][a-z0-9_]*) as (?:materialized )?\\(");
    private static final List<String> OTHERS = List.of(
            "start",
            "end",
            "low",
            "high",
            "left",
            "right",
            "previous",
            "previous_owner",
            "seq",
            "x_seq",
            "arrival",
            "oid",
            "k1",
            "v1",
            "f1",
            "version0",
            "found0",
            "old_n",
            "new_n",
            "run_id",
            "segment_id",
            "entry",
            "added",
            "tolerance",
            "a",
            "b",
            "offset",
            "limit",
            "user",
            "select",
            "probe",
            "events",
            "stopped",
            "group");

    private static final String YAML = """
            streams:
              src: {id: code, time: happened, arrival: noted, columns: {code: text, happened: timestamp, noted: timestamp, tag: text, COLUMNS}}
              bare: {id: code, time: happened, columns: {code: text, happened: timestamp, tag: text}}
            dimensions:
              dim: {key: [tag], valid_from: since, valid_to: till, columns: {tag: text, since: timestamp, till: timestamp, COLUMNS}}
            pipelines:
              by_own:
                from: src
                window: {type: sliding, size: 2m, slide: 1m}
                group_by: [NAMES]
                aggregates: {tally: count}
                late: {allowed: 1m}
                checks: {filled: {kind: completeness, columns: [NAMES], min: 1, over: 1h, severity: warn}}
              by_found:
                from: bare
                lookups: [{dimension: dim, select: [NAMES]}]
                derive: {summed: 'QUOTED'}
                window: {type: session, gap: 30s}
                group_by: [tag]
                aggregates: {SUMS}
                late: {allowed: 1m}
              by_lookups:
                from: bare
                lookups: [LOOKUPS]
              paired:
                from: src
                join: {stream: other, match: [tag], between: [0s, 1m], type: left}
                late: {allowed: 1m}
              spans: {from: dim}
            """.replace(
                    "dimensions:",
                    "  other: {time: happened, arrival: happened, columns: {happened: timestamp, tag: text}}\ndimensions:");

    /** Every alias in the product's SQL, and names that look like its columns, parameters and keywords. */
    private static List<String> names() throws IOException {
        Set<String> names = new TreeSet<>(OTHERS);
        try (Stream<Path> files = Stream.concat(
                Files.walk(Path.of("src/main")).filter(file -> file.toString().contains("/store/")),
                Files.walk(Path.of("db")))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String code = Files.readString(file).replaceAll("(?s)/\\*.*?\\*/|(//|-- )[^\\n]*", "");
                ALIAS.matcher(code)
                        .results()
                        .forEach(alias ->
                                names.add(Objects.requireNonNullElse(alias.group(1), String.valueOf(alias.group(2)))));
            }
        }
        names.removeAll(List.of(
                "window_start",
                "window_end",
                "ctid",
                "null",
                "true",
                "false",
                "code",
                "tag",
                "noted",
                "since",
                "tally",
                "summed",
                "happened"));
        return List.copyOf(names);
    }

    @Test
    void namesLikeOurOwnChangeNoAnswer() throws IOException {
        List<String> names = names();
        assertThat(names).hasSizeGreaterThan(100);

        List<String> plain = answers(names);
        List<String> prefixed =
                answers(names.stream().map(name -> PREFIX + name).toList());

        assertThat(plain).hasSameSizeAs(prefixed);
        for (int i = 0; i < plain.size(); i++) {
            assertThat(words(plain.get(i))).isEqualTo(words(prefixed.get(i)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"xmin", "xmax", "cmin", "cmax", "ctid", "tableoid"})
    void theNameOfASystemColumnWorksOrIsRefusedAtApply(String name) {
        try (Workbench bench = new Workbench()) {
            bench.tryApply(Shop.DEFINITION.replace("amount", name)).failed(2, name);
            Shop.open(bench);
            bench.apply(Shop.DEFINITION.replace("total:", name + ":"));
            bench.run();

            bench.tidemark("verify", "2").succeeded();
            assertThat(bench.tidemark("diff", "1", "2", "--events").exited(1).out())
                    .contains(name);
            assertThat(bench.value("select sum(" + name + ") from tm_takings.windows"))
                    .isEqualTo("15.50");
        }
    }

    private static List<String> answers(List<String> names) {
        try (Workbench bench = new Workbench()) {
            bench.apply(YAML.replace("COLUMNS", each(names, "#: integer", ", "))
                    .replace("NAMES", each(names, "#", ", "))
                    .replace("QUOTED", each(names, "\"#\"", " + "))
                    .replace("SUMS", each(names, "#: sum(#)", ", "))
                    .replace(
                            "LOOKUPS",
                            each(
                                    names.stream()
                                            .filter(name -> OTHERS.contains(name.replace(PREFIX, "")))
                                            .toList(),
                                    "{dimension: dim, name: #, missing: reject}",
                                    ", ")));
            for (int night = 1; night <= 2; night++) {
                String values = each(names, Integer.toString(night), ",");
                String time = "2026-03-02T09:00:0" + night + "Z";
                String header = each(names, "#", ",");
                bench.load("dim", "tag,since,till," + header + "\nt,2026-01-01,," + values + "\n");
                bench.load(
                        "src",
                        "code,happened,noted,tag," + header + "\ne" + night + "," + time + "," + time + ",t," + values
                                + "\n");
                bench.load("bare", "code,happened,tag\ne" + night + "," + time + ",t\n");
                bench.run("--finish");
            }
            List<String> answers = new ArrayList<>(pages(bench, names));
            answers.add(bench.rows("select name, passed, value from tidemark.checks")
                    .toString());
            for (String pipeline : List.of("by_own", "by_found", "by_lookups", "paired", "spans")) {
                answers.addAll(commands(bench, pipeline, names.get(0)));
            }
            return answers.stream().map(NamesTest::comparable).toList();
        }
    }

    private static List<String> commands(Workbench bench, String pipeline, String column) {
        bench.tidemark("verify", "current", "--pipeline", pipeline).succeeded();
        bench.tidemark("rerun", "current", "--pipeline", pipeline).succeeded();
        List<Reply> replies = new ArrayList<>();
        replies.add(bench.tidemark("diff", "previous", "current", "--pipeline", pipeline, "--events", "--json")
                .exited(1));
        replies.add(bench.tidemark("status", pipeline).succeeded());
        if (!pipeline.equals("spans")) {
            replies.add(bench.tidemark("explain", pipeline, "--event", "e1", "--json")
                    .succeeded());
        }
        if (pipeline.matches("by_own|by_found")) {
            String group = pipeline.equals("by_own") ? column + "=1" : "tag=t";
            replies.add(bench.tidemark("explain", pipeline, "--at", "2026-03-02T09:00:02Z", "--group", group, "--json")
                    .succeeded());
            replies.add(bench.tidemark("tune", pipeline).succeeded());
        }
        for (String view : bench.rows("select viewname from pg_views where schemaname = 'tm_" + pipeline
                + "' and viewname !~ '_by_run' order by 1")) {
            replies.add(bench.tidemark("export", pipeline, view).succeeded());
            bench.tidemark(
                            "export",
                            pipeline,
                            view,
                            "-o",
                            bench.folder().resolve("out.parquet").toString())
                    .succeeded();
        }
        return replies.stream().map(Reply::out).toList();
    }

    private static List<String> pages(Workbench bench, List<String> names) {
        try (Server server = Server.start(bench.application(), new ServerOptions("127.0.0.1", 0, 0, 0, 8, Map.of()))) {
            Client client = new Client(server.url());
            return Stream.of(
                            "/runs/6",
                            "/runs/7",
                            "/runs/8",
                            "/runs/9",
                            "/runs/10",
                            "/diff?old=1&new=6&events=1",
                            "/diff?old=2&new=7&events=1",
                            "/runs/6/window?start=2026-03-02T09:00:00Z&end=2026-03-02T09:02:00Z"
                                    + each(names, "&group.#=1", ""),
                            "/runs/7/window?start=2026-03-02T09:00:01Z&end=2026-03-02T09:00:32Z&group.tag=t",
                            "/v1/runs/6/windows",
                            "/v1/runs/2/diff/7")
                    .map(path -> client.get(path).was(200).body())
                    .toList();
        }
    }

    private static String each(List<String> names, String piece, String between) {
        return names.stream().map(name -> piece.replace("#", name)).collect(joining(between));
    }

    /** Leaves out the prefix, and what differs from one database to the next: hashes, durations and the time of day. */
    private static String comparable(String answer) {
        return answer.replace(PREFIX, "")
                .replaceAll("\\b(\\d+(d|h|ms|us|m|s))+\\b", "")
                .replaceAll("[0-9a-f]{12,}|/[^ \"<]*tidemark-test[^ \"<]*|[\\d.,]+ ?m?s\\b", "")
                .replaceAll("(?!2026-0[13]-0[12])\\d{4}-\\d\\d-\\d\\d.[\\d:.]+", "");
    }

    /** In a fixed order, because jsonb sorts its keys by their length. */
    private static List<String> words(String answer) {
        return Stream.of(answer.split("[,{}\\n]")).map(String::strip).sorted().toList();
    }
}
