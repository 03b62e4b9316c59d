package dev.tidemark.app;

import dev.tidemark.audit.status.PipelineStatus;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.Retired;
import dev.tidemark.plan.Definition;
import dev.tidemark.store.audit.Access;
import dev.tidemark.store.audit.StatusQueries;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.KilledRuns;
import dev.tidemark.store.schedule.NextRuns;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Says where pipelines stand, and what they are waiting for. */
public final class ReadStatus {
    private final Application app;

    public ReadStatus(Application app) {
        this.app = app;
    }

    /** Of the named pipelines, or of all. */
    public List<PipelineStatus> of(List<String> pipelines) {
        Set<Integer> suspects = app.database.call(KilledRuns::suspects);
        return app.database.read(transaction -> PipelineStatus.of(transaction, pipelines, suspects));
    }

    /** Where some pipelines stand, including those that are retired. */
    public record Overview(List<PipelineStatus> applied, List<Retired> retired, Optional<Erasure> unfinishedErasure) {}

    /** Of the named pipelines, or else of all that the role may read. */
    public Overview withRetired(List<String> pipelines) {
        Set<Integer> suspects = app.database.call(KilledRuns::suspects);
        return app.database.read(transaction -> {
            Definition definition = new Definitions(transaction).current();
            List<Retired> retired = StatusQueries.retired(transaction);
            List<String> retiredNames = retired.stream().map(Retired::pipeline).toList();
            List<String> wanted = pipelines.isEmpty()
                    ? Stream.concat(definition.pipelines().keySet().stream(), retiredNames.stream())
                            .filter(name -> Access.mayRead(transaction, name))
                            .toList()
                    : pipelines;
            wanted.forEach(name -> Access.requireRead(transaction, name));
            List<String> applied =
                    wanted.stream().filter(name -> !retiredNames.contains(name)).toList();
            return new Overview(
                    applied.isEmpty() ? List.of() : PipelineStatus.of(transaction, applied, suspects),
                    retired.stream()
                            .filter(each -> wanted.contains(each.pipeline()))
                            .toList(),
                    new Erasures(transaction).unfinished());
        });
    }

    public int erasuresApplied() {
        return app.database.call(transaction -> new Erasures(transaction).countApplied());
    }

    /** When each scheduled pipeline fires next. A time in the past is a firing that is under way, or that waits for a server. */
    public Map<String, Instant> nextFirings() {
        return app.database.call(NextRuns::next);
    }
}
