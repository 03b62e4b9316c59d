package dev.tidemark.server.page;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.WindowQueries;
import dev.tidemark.store.chart.WindowEvents;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What happened to one window.
 *
 * @param window its bounds and groups
 * @param standing its values now; none if it refused all its events
 * @param stopped the events of its time that were refused before they had a group
 */
public record WindowPage(
        Frame frame, List<Fact> window, List<Fact> standing, TextTable revisions, TextTable events, TextTable stopped) {
    static WindowPage read(Transaction transaction, Run run, Address address) {
        RunView view = RunView.kept(transaction, run);
        Windowing windowing = view.pipeline()
                .windowing()
                .orElseThrow(() -> new PageFailure(404, "The pipeline " + run.pipeline() + " has no windows."));
        QueryResult.Row window = window(windowing, address);
        List<String> keys = window.headings().stream().map(Heading::name).toList();
        WindowQueries queries = new WindowQueries(transaction, view, windowing);
        List<QueryResult.Row> standing = queries.standing(window).named();
        QueryResult revisions = queries.revisions(window);
        QueryResult stopped = queries.stopped(window, address.slice("stopped").end() + 1);
        boolean isSession = windowing.shape() instanceof WindowShape.Session;
        QueryResult events = WindowEvents.of(transaction, view, windowing, window, address.slice("events"));
        if (standing.isEmpty()
                && (isSession
                        || events.named().stream()
                                .noneMatch(event -> event.text("_effect").equals("refused")))) {
            throw new PageFailure(
                    404, "Run " + run.id() + " has no such window. The run's page lists those that it has.");
        }
        return new WindowPage(
                Frame.of(
                        "A window's story",
                        view.version().definition(),
                        Cell.link(run.pipeline(), Address.pipeline(run.pipeline())),
                        Cell.link("Run " + run.id(), Address.run(run.id()))),
                keys.stream()
                        .map(name -> new Fact(TextTable.heading(name), Cell.value(window, name)))
                        .toList(),
                standing.stream()
                        .flatMap(row -> row.headings().stream()
                                .map(Heading::name)
                                .filter(name -> !keys.contains(name))
                                .map(name -> new Fact(TextTable.heading(name), TextTable.cell(row, name))))
                        .toList(),
                TextTable.of("revisions", revisions, isSession ? keys.subList(2, keys.size()) : keys)
                        .cutToPage(address),
                TextTable.of("events", events, List.of()).page(address),
                TextTable.of("stopped", stopped, List.of("_seq")).cutToPage(address));
    }

    private static QueryResult.Row window(Windowing windowing, Address address) {
        List<Heading> headings = new ArrayList<>();
        List<@Nullable String> values = new ArrayList<>();
        for (String bound : List.of("start", "end")) {
            headings.add(new Heading("window_" + bound, Heading.Kind.TIMESTAMP));
            values.add(address.required(bound));
        }
        for (Column column : windowing.groupBy()) {
            headings.add(new Heading(column.name(), Heading.Kind.TEXT));
            values.add(address.parameters().get("group." + column.name()));
        }
        return new QueryResult.Row(headings, values);
    }
}
