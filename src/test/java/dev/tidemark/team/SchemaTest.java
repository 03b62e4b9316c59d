package dev.tidemark.team;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.testing.Case;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import dev.tidemark.yaml.DefinitionReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Holds the JSON Schema to the reader. */
class SchemaTest {
    private static final JsonNode PRINTED =
            Reply.of(Map.of(), new byte[0], "schema").succeeded().json();
    private static final Pattern EXAMPLE = Pattern.compile("(?sm)^( *)```yaml\n(.*?)^\\1```");

    /** For each map of the schema, a definition that has such a map in place of the "@". */
    private static final Map<String, String> PLACES = new TreeMap<>();

    static {
        String stream = "streams: {s: {time: t, columns: {t: timestamp}, id: t, %s}}";
        String pipeline = stream.formatted("zone: UTC") + "\npipelines: {p: {from: s, %s}}";
        Stream.of("file", "capture", "personal", "changes", "shed")
                .forEach(key -> PLACES.put(key, stream.formatted(key + ": @")));
        Stream.of("watermark", "dedup", "window", "join", "webhook", "schedule")
                .forEach(key -> PLACES.put(key, pipeline.formatted(key + ": @")));
        PLACES.put("offset_lookup", pipeline.formatted("clock_offsets: {dimension: d, <<: @}"));
        PLACES.putAll(Map.of(
                "stream",
                "streams: {s: @}",
                "dimension",
                "dimensions: {d: @}",
                "column",
                "streams: {s: {columns: {c: @}}}",
                "pipeline",
                "pipelines: {p: @}",
                "computation",
                pipeline.formatted("derive: {d: @}"),
                "lookup",
                pipeline.formatted("lookups: [@]"),
                "check",
                pipeline.formatted("checks: {c: @}"),
                "late",
                pipeline.formatted("window: {type: tumbling, size: 1m}, late: @"),
                "zone",
                pipeline.formatted("window: {type: calendar, unit: day, zone: @}"),
                "test",
                stream.formatted("zone: UTC") + "\ntests: {t: @}"));
        PLACES.put("", "@");
    }

    @RegisterExtension
    final Workbench bench = new Workbench();

    private static JsonNode part(String name) {
        return name.isEmpty() ? PRINTED : PRINTED.path("definitions").path(name);
    }

    private static List<Error> errors(String part, String yaml) {
        ObjectNode schema = (ObjectNode) part(part).deepCopy();
        schema.set("definitions", PRINTED.path("definitions"));
        Schema compiled =
                SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(schema);
        Load load = new Load(LoadSettings.builder().setSchema(new CoreSchema()).build());
        return compiled.validate(JsonMapper.shared().valueToTree(load.loadFromString(yaml)));
    }

    private String refusal(String yaml) {
        return catchThrowable(() -> DefinitionReader.read(
                        Path.of(bench.file("probe.yaml", yaml)), new ExpressionCompiler(bench::database)))
                .getMessage();
    }

    private static List<String> choices(String message, String opening) {
        Matcher listed = Pattern.compile(opening + ".*Use one of: (.*)\\.").matcher(message);
        assertThat(listed.find()).as(message).isTrue();
        return List.of(listed.group(1).split(", "));
    }

    @Test
    void eachMapHasTheKeysThatTheReaderTakes() {
        assertThat(PRINTED.path("definitions")
                        .propertyStream()
                        .filter(each -> each.getValue().has("properties"))
                        .map(Map.Entry::getKey))
                .allMatch(PLACES::containsKey);
        PLACES.forEach((name, place) -> {
            String yaml = place.replace("@", "{qqqqqqqq: 1}");
            assertThat(part(name).path("properties").propertyNames())
                    .as(name)
                    .containsExactlyInAnyOrderElementsOf(choices(refusal(yaml), "unknown key 'qqqqqqqq'"));
            assertThat(errors("", yaml))
                    .as(name)
                    .anyMatch(error -> error.getKeyword().equals("additionalProperties"));
        });
    }

    @ParameterizedTest
    @CsvSource({
        "check,kind,",
        "check,severity,",
        "window,type,",
        "window,unit,type: calendar",
        "late,after,",
        "shed,policy,",
        "file,date_order,",
        "lookup,missing,",
        "offset_lookup,missing,",
        "dedup,keep,",
        "dimension,inclusive_end,valid_to: t"
    })
    void eachChoiceIsOneThatTheReaderOffers(String name, String key, String beside) {
        String yaml = PLACES.get(name).replace("@", "{" + key + ": qqqqqqqq, " + Objects.toString(beside, "") + "}");

        assertThat(part(name)
                        .path("properties")
                        .path(key)
                        .path("enum")
                        .valueStream()
                        .map(JsonNode::asString))
                .containsExactlyInAnyOrderElementsOf(choices(refusal(yaml), "'qqqqqqqq'"));
    }

    @Test
    void acceptsEveryCase() throws IOException {
        for (Case example : Case.all()) {
            assertThat(errors("", Files.readString(example.folder().resolve("tidemark.yaml"))))
                    .as(example.toString())
                    .isEmpty();
        }
    }

    /** An example may be a few keys of any map. Those that stand at its left margin may be alternatives to each other. */
    @Test
    void acceptsEveryExampleInTheDocs() throws IOException {
        List<String> examples = new ArrayList<>();
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            for (Path page : Stream.concat(docs, Stream.of(Path.of("README.md")))
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList()) {
                EXAMPLE.matcher(Files.readString(page))
                        .results()
                        .forEach(example ->
                                examples.add(example.group(2).stripTrailing().stripIndent()));
            }
        }
        assertThat(examples).hasSizeGreaterThan(20);
        for (String example : examples) {
            if (example.contains("\npipelines:") && example.contains("streams:")) {
                assertThat(errors("", example)).as(example).isEmpty();
                assertThat(DefinitionReader.read(
                                        Path.of(bench.file("example.yaml", example)),
                                        new ExpressionCompiler(bench::database))
                                .definition()
                                .pipelines())
                        .isNotEmpty();
            } else {
                assertThat(example.split("(?m)^(?=[a-z_]+:)")).as(example).allMatch(SchemaTest::fitsSomeMap);
            }
        }
    }

    private static boolean fitsSomeMap(String keys) {
        return keys.matches("(#.*\\n)*")
                || Stream.of("", "pipeline", "stream", "dimension").anyMatch(name -> fits(name, keys))
                || (keys.contains("{") && fits("stream", "columns:\n" + keys.indent(2)));
    }

    @Test
    void initPointsToACopyThatAcceptsItsDraft() throws IOException {
        Path draft = bench.folder().resolve("tidemark.yaml");
        bench.tidemark(
                        "init",
                        bench.file("orders.csv", "id,amount,placed_at\n1,2.5,2026-03-03T10:00Z\n"),
                        "--output",
                        draft.toString())
                .succeeded();

        assertThat(draft).content().contains("# yaml-language-server: $schema=tidemark.schema.json\n");
        assertThat(JsonMapper.shared().readTree(draft.resolveSibling("tidemark.schema.json")))
                .isEqualTo(PRINTED);
        assertThat(errors("", Files.readString(draft))).isEmpty();
    }

    private static boolean fits(String part, String keys) {
        return errors(part, keys).stream().allMatch(error -> error.getKeyword().equals("required"));
    }
}
