package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Refusal;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a run's refusals, from one arrival index to another. */
public final class RefusalQueries {
    private static final long FIRST_SEARCH_LENGTH = 50_000;

    private final Transaction transaction;
    private final RunView view;
    private final long first;
    private final long last;
    private final Optional<WindowSql> windows;

    public RefusalQueries(Transaction transaction, RunView view, long first, long last) {
        this.transaction = transaction;
        this.view = view;
        this.first = first;
        this.last = last;
        windows = view.pipeline().windowing().map(WindowSql::new);
    }

    /** Counts the chosen events that some of their windows refused, and others took. */
    public long countPartlyLate(WindowFilter filter) {
        return windows.filter(WindowSql::isSliding)
                .map(sql -> TextQuery.fetch(
                                transaction,
                                "select count(*) as events" + upTo(last) + choose(filter) + " and "
                                        + sql.isFirstRefusal() + " and " + sql.isPartlyLate())
                        .named()
                        .get(0)
                        .number("events"))
                .orElse(0L);
    }

    /** One page, of the events whose time lies in the filter's span and that have its groups. */
    public List<Refusal> page(WindowFilter filter, Paging paging) {
        QueryResult page = search(filter, paging);
        Map<String, QueryResult.Row> groups = groupsOf(page);
        return page.named().stream()
                .map(row -> new Refusal(
                        groups.containsKey(row.text("_seq")) ? row.followedBy(groups.get(row.text("_seq"))) : row,
                        Boolean.parseBoolean(row.get("_is_partial")),
                        Boolean.parseBoolean(row.get("_is_own"))))
                .toList();
    }

    /** To avoid sorting all refusals, it starts with a short range of arrival indexes and widens that until the page is full. */
    private QueryResult search(WindowFilter filter, Paging paging) {
        String select =
                "select r._arrival_index, r._seq, r._event_id, r._event_time, r._reason, r._watermark, r.window_start, r.window_end, r._detail, "
                        + windows.map(WindowSql::isPartlyLate).orElse("false") + " as _is_partial, "
                        + windows.map(WindowSql::isByOwnWindow).orElse("false") + " as _is_own";
        String chosen = choose(filter);
        for (long length = filter.choosesAll() ? FIRST_SEARCH_LENGTH : last - first; ; length *= 16) {
            long end = Math.min(last, first + length);
            QueryResult page = TextQuery.fetch(
                    transaction,
                    select + upTo(end) + chosen + " order by r._arrival_index, r._seq, r.window_start"
                            + Sql.limit(paging));
            if (end == last || page.count() > paging.size()) {
                return page;
            }
        }
    }

    /** Returns the conditions of a filter, and sets the planner up for them. */
    private String choose(WindowFilter filter) {
        String chosen = filter.limitsTime()
                ? " and r._event_time >= " + Sql.time(filter.from()) + " and r._event_time < " + Sql.time(filter.to())
                : "";
        String ofGroups = FilterSql.groups(filter, FilterSql.groupsOf(view, column -> Sql.name(column.name())));
        if (ofGroups.isEmpty()) {
            RunView.preferNestedLoops(transaction);
        } else {
            chosen += " and r._seq in (select _seq from (" + events() + ") as event where true" + ofGroups + ")";
            RunView.preferHashJoins(transaction);
        }
        return chosen;
    }

    private String upTo(long end) {
        return view.fromTable(Relation.REJECTS) + " and r._arrival_index between " + first + " and " + end;
    }

    /** By {@code _seq}. */
    private Map<String, QueryResult.Row> groupsOf(QueryResult page) {
        if (groupColumns().isEmpty() || page.count() == 0) {
            return Map.of();
        }
        RunView.preferNestedLoops(transaction);
        String seqs =
                page.named().stream().map(row -> row.text("_seq")).distinct().collect(joining(", "));
        return TextQuery.fetch(transaction, "select * from (" + events() + ") as event where _seq in (" + seqs + ")")
                .named()
                .stream()
                .collect(Collectors.toMap(row -> row.text("_seq"), row -> row));
    }

    private List<ResultColumn> groupColumns() {
        return view.enriched(windows.stream().flatMap(sql -> sql.windowing().groupBy().stream()));
    }

    private String events() {
        return StoredEvents.of(transaction, view)
                .traced(Stream.concat(Stream.of(view.layout().events().system(Role.SEQ)), groupColumns().stream())
                        .toList());
    }
}
