package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;

import dev.tidemark.plan.Definition;
import java.util.List;

/**
 * What surrounds every page.
 *
 * @param trail links to the pages above it
 * @param about the comment that opens the definition, which is where data are described and credited
 */
public record Frame(String title, List<Cell> trail, String about) {
    static Frame of(String title, Definition definition, Cell... trail) {
        String about = definition
                .source()
                .lines()
                .takeWhile(line -> line.startsWith("#"))
                .map(line -> line.replaceFirst("#+", "").strip())
                .collect(joining(" "));
        return new Frame(title, List.of(trail), about);
    }
}
