package dev.tidemark.yaml;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.PipelineTest;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.TestedView;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Reads a definition's {@code tests}. Their files are not opened until a test runs. */
final class TestsReader {
    private static final Pattern JSON_LITERAL = Pattern.compile("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

    private final Section top;
    private final Definition definition;

    TestsReader(Section top, Definition definition) {
        this.top = top;
        this.definition = definition;
    }

    /** Tests are read only once the rest is right, because they name its inputs, pipelines and columns. */
    List<PipelineTest> read() {
        return top.problems().count() == 0 ? top.each("tests", this::test) : List.of();
    }

    private PipelineTest test(Node.Entry entry) {
        String name = entry.key().storableText();
        Section test = new Section(
                entry.key(),
                entry.value(),
                "test " + Words.quote(name),
                top.problems(),
                "given",
                "expect",
                "finish",
                "description");
        test.checkDescription();
        return new PipelineTest(
                name,
                entry.key().place().toString(),
                test.each(
                        test.required("given", "the rows of each input", TestsReader::steps)
                                .orElse(List.of()),
                        this::given),
                test.optional("finish", Node::bool).orElse(false),
                test.each(
                        test.required("expect", "the rows of a view, such as revenue.windows", TestsReader::views)
                                .orElse(List.of()),
                        this::expected));
    }

    /** A list of maps lets the rows of several inputs arrive in turn. */
    private static List<Node.Entry> steps(Node given) {
        return given.isList()
                ? given.items().stream()
                        .flatMap(step -> step.entries().stream())
                        .toList()
                : given.entries();
    }

    private static List<Node.Entry> views(Node expect) {
        if (expect.entries().isEmpty()) {
            throw expect.problem("a test must expect something, as in {revenue.windows: [{orders: 1}]}.");
        }
        return expect.entries();
    }

    private PipelineTest.Given given(Node.Entry entry) {
        if (definition.pipelines().containsKey(entry.name())) {
            throw entry.key()
                    .problem("'" + entry.name() + "' is a pipeline. Give rows to the inputs of its chain instead.");
        }
        Input input = definition.inputs().get(entry.name());
        if (input == null) {
            throw entry.key().unknown("input", definition.inputs().keySet());
        }
        List<String> computed =
                input.computed().stream().map(each -> each.column().name()).toList();
        List<String> known = Stream.concat(
                        input.columns().stream().map(Column::name),
                        input.arrival() == null ? Stream.of(Column.ARRIVED_AT) : Stream.empty())
                .toList();
        return new PipelineTest.Given(input.name(), rows(entry.value(), column -> {
            if (computed.contains(column.text())) {
                throw column.problem("'" + column.text() + "' is computed. Give the columns that it is computed from.");
            }
            requireKnown(column, input.name(), known);
        }));
    }

    private PipelineTest.Expected expected(Node.Entry entry) {
        Node key = entry.key();
        int dot = entry.name().indexOf('.');
        if (dot < 0) {
            throw key.expected("a pipeline and one of its views, such as " + entry.name() + ".windows");
        }
        Node owner = Node.scalar(key.place(), entry.name().substring(0, dot));
        Pipeline pipeline = definition.pipelines().get(owner.text());
        if (pipeline == null) {
            throw owner.unknown("pipeline", definition.pipelines().keySet());
        }
        Node view = Node.scalar(key.place(), entry.name().substring(dot + 1));
        Map<String, List<ResultColumn>> views = TestedView.allOf(pipeline);
        List<ResultColumn> columns = views.get(view.text());
        if (columns == null) {
            throw view.unknown("view", views.keySet());
        }
        List<String> known = columns.stream().map(ResultColumn::name).toList();
        return new PipelineTest.Expected(
                pipeline.name(), view.text(), rows(entry.value(), column -> requireKnown(column, entry.name(), known)));
    }

    private static void requireKnown(Node column, String owner, List<String> known) {
        if (!known.contains(column.text())) {
            throw column.problem(owner + " has no column " + Words.quote(column.text()) + ". "
                    + Words.suggest(column.text(), known));
        }
    }

    private PipelineTest.Rows rows(Node node, Consumer<Node> columnCheck) {
        if (node.isText()) {
            return new PipelineTest.InFile(Path.of(node.place().file())
                    .resolveSibling(node.storableText())
                    .normalize());
        }
        if (!node.isList()) {
            throw node.expected("a list of rows, such as [{id: 1}] or [], or the path of a file");
        }
        Set<String> columns = new LinkedHashSet<>();
        List<Map<String, String>> rows = top.each(node.items(), row -> {
            if (!row.isMap() || row.entries().isEmpty()) {
                throw row.expected("a row with at least one column, such as {id: 1}");
            }
            Map<String, String> cells = new HashMap<>();
            for (Node.Entry cell : row.entries()) {
                if (columns.add(cell.name())) {
                    top.problems().check(() -> columnCheck.accept(cell.key()));
                }
                if (!cell.value().isEmpty()) {
                    cells.put(cell.name(), cell.value().isText() ? cell.value().storableText() : json(cell.value()));
                }
            }
            return cells;
        });
        return new PipelineTest.Inline(List.copyOf(columns), rows);
    }

    private static String json(Node node) {
        if (node.isMap()) {
            return node.entries().stream()
                    .map(entry -> quote(entry.name()) + ": " + json(entry.value()))
                    .collect(joining(", ", "{", "}"));
        }
        if (node.isList()) {
            return node.items().stream().map(TestsReader::json).collect(joining(", ", "[", "]"));
        }
        if (node.isEmpty()) {
            return "null";
        }
        return !node.isQuoted() && JSON_LITERAL.matcher(node.text()).matches() ? node.text() : quote(node.text());
    }

    private static String quote(String text) {
        return JsonMapper.shared().writeValueAsString(text);
    }
}
