package dev.tidemark.yaml;

import dev.tidemark.definition.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Builds the node tree from the YAML parser's events. Working from events lets it refuse deep nesting and runaway alias
 * expansion before they use up the stack or the heap.
 */
final class YamlTree {
    private static final int DEEPEST = 30;
    private static final int MAX_NODES = 500_000;

    private record Anchored(Node node, int size) {}

    private final Iterator<Event> events;
    private final String file;
    private final Problems problems;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private int nodes;

    private YamlTree(String file, String yaml, Problems problems) {
        this.file = file;
        this.events =
                new Parse(LoadSettings.builder().build()).parseString(yaml).iterator();
        this.problems = problems;
    }

    static Node parse(String file, String yaml, Problems problems) {
        try {
            return new YamlTree(file, yaml, problems).document();
        } catch (MarkedYamlEngineException malformed) {
            String context = malformed.getContext() == null ? "" : " " + malformed.getContext();
            throw new Problem(
                    place(file, malformed.getProblemMark()),
                    "this is not YAML: " + Words.printable(malformed.getProblem() + context)
                            + ". Check the indentation and brackets, and quote a value that holds : or #.");
        } catch (YamlEngineException malformed) {
            throw new Problem(new Place(file, 1), "this is not YAML: " + malformed.getMessage() + ".");
        }
    }

    private Node document() {
        Node root = Node.scalar(new Place(file, 1), null);
        while (events.hasNext()) {
            Event event = events.next();
            if (event instanceof NodeEvent start) {
                Node next = node(start, 0);
                if (!root.isEmpty() && !next.isEmpty()) {
                    throw next.problem("a second YAML document begins here. A definition is one document.");
                }
                root = next.isEmpty() ? root : next;
            }
        }
        return root;
    }

    private Node node(NodeEvent event, int depth) {
        Place place = place(file, event.getStartMark());
        if (depth > DEEPEST) {
            throw new Problem(place, "the YAML is nested more than " + DEEPEST + " levels deep.");
        }
        if (event instanceof AliasEvent alias) {
            Anchored anchored = anchors.get(alias.getAlias().getValue());
            if (anchored == null) {
                throw new Problem(place, "no anchor &" + alias.getAlias().getValue() + " ends before this alias.");
            }
            count(anchored.size(), place);
            return anchored.node();
        }
        int before = nodes;
        count(1, place);
        Node node;
        if (event instanceof ScalarEvent scalar) {
            String text = scalar.getValue();
            node = scalar.isPlain()
                    ? Node.scalar(place, text.matches("|~|null|Null|NULL") ? null : text)
                    : Node.quoted(place, text);
        } else {
            List<Node> children = new ArrayList<>();
            while (events.next() instanceof NodeEvent child) {
                children.add(node(child, depth + 1));
            }
            node = event.getEventId() == Event.ID.MappingStart ? map(place, children) : Node.list(place, children);
        }
        event.getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), new Anchored(node, nodes - before)));
        return node;
    }

    private Node map(Place place, List<Node> children) {
        Map<String, Node.Entry> entries = new LinkedHashMap<>();
        Set<String> stated = new HashSet<>();
        for (int i = 0; i < children.size(); i += 2) {
            Node.Entry entry = new Node.Entry(children.get(i), children.get(i + 1));
            if (entry.name().equals("<<")
                    && !(entry.key().isQuoted() && entry.value().isText())) {
                (entry.value().isList() ? entry.value().items() : List.of(entry.value()))
                        .forEach(base -> base.entries().forEach(merged -> entries.putIfAbsent(merged.name(), merged)));
            } else if (stated.add(entry.name())) {
                entries.put(entry.name(), entry);
            } else {
                problems.add(entry.key().problem(Words.quote(entry.name()) + " is given twice. Remove or rename one."));
            }
        }
        return Node.map(place, List.copyOf(entries.values()));
    }

    private void count(int more, Place place) {
        nodes += more;
        if (nodes > MAX_NODES) {
            throw new Problem(
                    place, "with its aliases expanded, the YAML has over " + Words.count(MAX_NODES, "value") + ".");
        }
    }

    private static Place place(String file, Optional<Mark> mark) {
        return new Place(file, mark.map(at -> at.getLine() + 1).orElse(1));
    }
}
