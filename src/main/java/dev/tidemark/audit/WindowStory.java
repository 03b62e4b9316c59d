package dev.tidemark.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.definition.Words;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.ChainQueries;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.WindowQueries;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What happened to one window.
 *
 * @param window its bounds and groups
 * @param standing its row of the windows view; none if it refused all its events, or all were taken out again
 * @param events those of its time and group in arrival order, each with its {@code _effect}
 * @param stopped the events of its time that were refused before they had a group
 * @param behind where its events are an upstream's rows: the rows behind those that count, level by level
 */
public record WindowStory(
        QueryResult.Row window,
        QueryResult.@Nullable Row standing,
        QueryResult events,
        QueryResult revisions,
        QueryResult stopped,
        List<ChainLevel> behind) {
    private static final int GROUPS_NAMED = 8;

    /**
     * The stories of one group's windows that hold a time. Only sliding windows give more than one.
     *
     * @param groups values as text, by column; they may be left out as far as only one group is there
     * @param limit the most events, and the most revisions, to keep of each
     */
    public static List<WindowStory> at(
            Transaction transaction, Run run, String time, Map<String, String> groups, long limit) {
        RunView view = RunView.kept(transaction, run);
        Windowing windowing = view.pipeline()
                .windowing()
                .orElseThrow(() -> TidemarkException.input("The pipeline " + run.pipeline()
                        + " has no windows. Ask about one of its events, with --event."));
        Map<Column, String> wanted = new LinkedHashMap<>();
        groups.forEach((name, value) -> wanted.put(groupColumn(windowing, name), value));
        WindowQueries queries = new WindowQueries(transaction, view, windowing);
        List<QueryResult.Row> windows = queries.holding(time, wanted).named();
        requireOneGroup(windowing, windows);
        return windows.stream()
                .map(window -> new WindowStory(
                        window,
                        queries.standing(window).named().stream().findFirst().orElse(null),
                        queries.events(window, limit),
                        queries.revisions(window, limit),
                        queries.stopped(window, limit),
                        run.upstreamRunId() == null
                                ? List.of()
                                : new ChainQueries(transaction, view).behind(window, limit)))
                .toList();
    }

    /** The story of one window of a run that has windows, with one page of its events; none if there is no such window. */
    public static Optional<WindowStory> paged(
            Transaction transaction, Run run, QueryResult.Row window, Paging events, Paging stopped) {
        RunView view = RunView.kept(transaction, run);
        Windowing windowing = view.pipeline().windowing().orElseThrow();
        WindowQueries queries = new WindowQueries(transaction, view, windowing);
        QueryResult.Row standing =
                queries.standing(window).named().stream().findFirst().orElse(null);
        QueryResult revisions = queries.revisions(window, Long.MAX_VALUE);
        QueryResult refused = queries.stopped(window, stopped.end() + 1);
        QueryResult page = queries.events(window, events);
        boolean refusedAll = !(windowing.shape() instanceof WindowShape.Session)
                && page.named().stream().anyMatch(event -> event.text("_effect").equals("refused"));
        return standing != null || refusedAll || (view.pipeline().followsChanges() && revisions.count() > 0)
                ? Optional.of(new WindowStory(window, standing, page, revisions, refused, List.of()))
                : Optional.empty();
    }

    /** Whether it once had events, and later rows have taken them all out. */
    public boolean wasEmptied() {
        return standing == null
                && (revisions.count() > 0
                        || events.named().stream()
                                .anyMatch(event -> event.text("_effect").equals("replaced")));
    }

    private static Column groupColumn(Windowing windowing, String name) {
        List<String> known = windowing.groupBy().stream().map(Column::name).toList();
        if (!known.contains(name)) {
            throw TidemarkException.input(
                    "The windows have no group " + Words.quote(name) + ". " + Words.suggest(name, known));
        }
        return windowing.groupBy().get(known.indexOf(name));
    }

    private static void requireOneGroup(Windowing windowing, List<QueryResult.Row> windows) {
        List<String> groups = windows.stream()
                .map(window -> windowing.groupBy().stream()
                        .map(column ->
                                "--group " + column.name() + "=" + Objects.toString(window.get(column.name()), ""))
                        .collect(joining(" ")))
                .distinct()
                .toList();
        if (groups.size() > 1) {
            throw TidemarkException.input(Words.number(groups.size()) + " groups have a window at that time. Name one:"
                    + groups.stream()
                            .limit(GROUPS_NAMED)
                            .map(group -> "\n  " + Words.printable(group))
                            .collect(joining())
                    + (groups.size() > GROUPS_NAMED ? "\n  ..." : ""));
        }
    }
}
