package dev.tidemark.store.audit;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.store.Sql;
import java.util.List;
import java.util.function.Function;

/** Turns a {@link WindowFilter} into conditions, each of which begins with AND. */
final class FilterSql {
    /** A column by which rows can be chosen: the name that a filter has for it, and its SQL. */
    record Group(String name, String value, Type type) {}

    private FilterSql() {}

    /** For rows that have {@code window_start} and {@code window_end}. */
    static String bounds(WindowFilter filter) {
        String from = Sql.time(filter.from());
        String to = Sql.time(filter.to());
        return !filter.limitsTime()
                ? ""
                : switch (filter.match()) {
                    case OVERLAPS -> " and window_end > " + from + " and window_start < " + to;
                    case STARTS_IN -> " and window_start >= " + from + " and window_start < " + to;
                    case EQUALS -> " and window_start = " + from + " and window_end = " + to;
                };
    }

    static String groups(WindowFilter filter, List<Group> known) {
        StringBuilder conditions = new StringBuilder();
        filter.groups().forEach((name, value) -> {
            Group group = known.stream()
                    .filter(each -> each.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> TidemarkException.input("These runs have no group " + Words.quote(name) + ". "
                            + Words.suggest(
                                    name,
                                    known.stream().map(Group::name).distinct().toList())));
            conditions.append(" and (").append(group.value()).append(')').append(Sql.is(group.type(), value));
        });
        return conditions.toString();
    }

    /** A run's {@code group_by} columns, given the SQL for each. */
    static List<Group> groupsOf(RunView view, Function<Column, String> value) {
        return view.pipeline().windowing().stream()
                .flatMap(windowing -> windowing.groupBy().stream())
                .map(column -> new Group(column.name(), value.apply(column), column.type()))
                .toList();
    }

    /** Whether a key of a diff is the user's own column. */
    static boolean isGroup(String key) {
        return !key.matches("_.*|window_(start|end)");
    }
}
