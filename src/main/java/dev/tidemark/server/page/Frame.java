package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Definition;
import java.util.List;
import java.util.stream.Stream;

/**
 * What surrounds every page.
 *
 * @param trail links to the pages above it
 * @param about the comment that opens the definition, which is where data are described and credited
 */
public record Frame(String title, List<Cell> trail, String about, Glossary glossary) {
    /** For a page that is about no definition. */
    static Frame bare(String title) {
        return new Frame(title, List.of(), "", Glossary.of(Definition.NONE, ""));
    }

    /** Adds what a definition says about a pipeline. */
    Frame describing(Definition definition, String pipeline) {
        return new Frame(title, trail, about, Glossary.of(definition, pipeline));
    }

    /** For a page about one run, or about something in it. The trail leads to its pipeline, and then to {@code more}. */
    static Frame of(String title, RunReport report, Cell... more) {
        String pipeline = report.run().pipeline();
        Definition definition = report.version().definition();
        return of(
                        title,
                        definition,
                        Stream.concat(Stream.of(Cell.pipeline(pipeline)), Stream.of(more))
                                .toArray(Cell[]::new))
                .describing(definition, pipeline);
    }

    static Frame of(String title, Definition definition, Cell... trail) {
        String about = definition
                .source()
                .lines()
                .takeWhile(line -> line.startsWith("#"))
                .filter(line -> !line.contains("yaml-language-server:"))
                .map(line -> line.replaceFirst("#+", "").strip())
                .collect(joining(" "));
        return new Frame(title, List.of(trail), about, Glossary.of(Definition.NONE, ""));
    }
}
