package dev.tidemark.text;

import static java.util.stream.Collectors.joining;

import dev.tidemark.audit.status.PipelineStatus;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Upstream;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The wording of how a pipeline stands to its upstream, and of the rows that come from one. */
public final class UpstreamText {
    private UpstreamText() {}

    /** Empty if the pipeline reads no other. */
    public static Optional<String> of(PipelineStatus status) {
        Upstream upstream = status.applied().upstream();
        if (upstream == null) {
            return Optional.empty();
        }
        Integer read = status.current() == null ? null : status.current().upstreamRunId();
        Run holder = status.upstream().heldBackBy();
        String text = upstream.name() + (read == null ? "" : ", read at run " + read);
        if (holder != null) {
            return Optional.of(text + "; HELD BACK, because run " + holder.id() + " of " + holder.pipeline()
                    + (holder.status() == Run.Status.BLOCKED ? " was blocked" : " failed"));
        }
        return Optional.of(text
                + (status.upstream().isBehind()
                        ? "; BEHIND, because a pipeline before it now shows other results. 'tidemark run "
                                + status.applied().name() + "' runs the whole chain on the newest rows"
                        : ""));
    }

    /** Names the upstream's row that a row of an audit is about, if it is about one. */
    public static Optional<String> rowName(QueryResult.Row row) {
        String key = row.has("_upstream_key") ? row.get("_upstream_key") : null;
        if (key == null) {
            return Optional.empty();
        }
        JsonNode json = JsonMapper.shared().readTree(key);
        Stream<String> others = json.propertyNames().stream()
                .filter(name -> !name.matches("window_(start|end)"))
                .map(name -> name + "=" + DiffText.plain(json.path(name)));
        return Optional.of(Stream.concat(
                        json.has("window_start")
                                ? Stream.of(DiffText.plain(json.path("window_start")))
                                : Stream.empty(),
                        others)
                .collect(joining(" ")));
    }

    /** The heading of one level of a diff or a window's story. */
    public static String heading(ChainLevel level) {
        return "Behind those, in " + level.pipeline() + " (" + (level.runs().size() == 1 ? "run " : "runs ")
                + level.runs().stream().map(run -> String.valueOf(run.id())).collect(joining(" and ")) + ")";
    }
}
