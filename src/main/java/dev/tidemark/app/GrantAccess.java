package dev.tidemark.app;

import dev.tidemark.model.Grant;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.schema.Grants;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets other roles read pipelines and write inputs. Each change returns all that the role has afterwards. */
public final class GrantAccess {
    private final Application app;

    public GrantAccess(Application app) {
        this.app = app;
    }

    /**
     * What to give or take.
     *
     * @param pipelines null for none, and empty for every pipeline
     */
    public record Request(String role, @Nullable List<String> pipelines, List<String> inputs) {
        public boolean isEmpty() {
            return pipelines == null && inputs.isEmpty();
        }
    }

    public List<Grant> list() {
        return app.database.call(transaction -> new Grants(transaction).all());
    }

    public List<Grant> grant(Request request) {
        return change(request.role(), (transaction, held) -> {
            request.inputs()
                    .forEach(input -> new Definitions(transaction).current().input(input));
            List<Grant> all = Stream.concat(held.stream(), named(transaction, request).stream())
                    .distinct()
                    .toList();
            boolean readsAll = all.contains(everyPipeline(request.role()));
            return all.stream()
                    .filter(grant -> !readsAll || grant.writes() || grant.name() == null)
                    .toList();
        });
    }

    /** A request for nothing takes everything away. A role that read every pipeline keeps the others that there are now. */
    public List<Grant> revoke(Request request) {
        String role = request.role();
        return change(role, (transaction, held) -> {
            if (request.isEmpty()) {
                return List.of();
            }
            request.inputs().stream()
                    .filter(input -> !held.contains(new Grant(role, /* writes= */ true, input)))
                    .forEach(input -> new Definitions(transaction).current().input(input));
            List<Grant> taken = named(transaction, request);
            boolean takesAll = taken.contains(everyPipeline(role));
            return held.stream()
                    .flatMap(grant -> grant.name() == null && request.pipelines() != null
                            ? reading(role, new Runs(transaction).pipelines(List.of()))
                            : Stream.of(grant))
                    .filter(grant -> !taken.contains(grant) && (grant.writes() || !takesAll))
                    .toList();
        });
    }

    private List<Grant> change(String role, BiFunction<Transaction, List<Grant>, List<Grant>> change) {
        return app.database.call(transaction -> {
            Grants grants = new Grants(transaction);
            grants.change(role, held -> change.apply(transaction, held));
            return grants.of(role);
        });
    }

    private static List<Grant> named(Transaction transaction, Request request) {
        List<String> pipelines = request.pipelines();
        Stream<Grant> reads = pipelines == null
                ? Stream.empty()
                : pipelines.isEmpty()
                        ? Stream.of(everyPipeline(request.role()))
                        : reading(request.role(), new Runs(transaction).pipelines(pipelines));
        return Stream.concat(
                        reads,
                        request.inputs().stream().map(input -> new Grant(request.role(), /* writes= */ true, input)))
                .toList();
    }

    private static Stream<Grant> reading(String role, List<String> pipelines) {
        return pipelines.stream().map(pipeline -> new Grant(role, /* writes= */ false, pipeline));
    }

    private static Grant everyPipeline(String role) {
        return new Grant(role, /* writes= */ false, null);
    }
}
