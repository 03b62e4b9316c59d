package dev.tidemark.cli;

import dev.tidemark.app.GrantAccess;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.model.Grant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code grant} and {@code revoke} are about, and how they show what roles have. */
final class GrantOptions {
    @Option(
            names = "--read",
            arity = "0..*",
            paramLabel = "PIPELINE",
            description = "Reading these pipelines. Without a name, all of them, also later ones.")
    private @Nullable List<String> pipelines;

    @Option(
            names = "--write",
            arity = "1..*",
            paramLabel = "INPUT",
            description = "Appending to these inputs, with INSERT or COPY.")
    private List<String> inputs = new ArrayList<>();

    GrantAccess.Request request(String role) {
        return new GrantAccess.Request(role, pipelines, inputs);
    }

    static Object json(List<Grant> grants) {
        return grants.stream()
                .map(grant -> Json.object("role", grant.role(), "access", grant.access(), "name", grant.name()))
                .toList();
    }

    static List<String> lines(List<Grant> grants, String ifNone) {
        return grants.isEmpty()
                ? List.of(ifNone)
                : grants.stream()
                        .map(grant -> Words.printable(grant.role()) + " may " + grant.access() + " "
                                + Objects.toString(grant.name(), "every pipeline") + ".")
                        .toList();
    }
}
