package dev.tidemark.server.page;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.plan.Windowing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The times and groups that an address chooses, and the form that asks for them. */
final class Choice {
    /** The name of a group's parameter is this, and then the name of its column. */
    static final String GROUP = "group.";

    private static final String NULL = "NULL";

    private Choice() {}

    static List<String> groupsOf(Windowing windowing) {
        return windowing.groupBy().stream().map(Column::name).toList();
    }

    /** Reads the form. An empty field chooses every value, {@code NULL} chooses NULL, and double quotes make text of anything. */
    static WindowFilter read(PageAddress address) {
        Map<String, @Nullable String> groups = new LinkedHashMap<>();
        address.parameters().keySet().stream()
                .filter(name -> name.startsWith(GROUP) && address.has(name))
                .forEach(name -> {
                    String typed = address.text(name);
                    groups.put(
                            name.substring(GROUP.length()),
                            typed.equals(NULL)
                                    ? null
                                    : isQuoted(typed) ? typed.substring(1, typed.length() - 1) : typed);
                });
        long from = address.time("from", Micros.BEGINNING);
        long to = address.after("to", Micros.FOREVER);
        if (from >= to) {
            throw TidemarkException.input("The first time, " + address.text("from") + ", is later than the second, "
                    + address.text("to") + ".");
        }
        return new WindowFilter(WindowFilter.Match.STARTS_IN, from, to, groups);
    }

    private static boolean isQuoted(String text) {
        return text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
    }

    /** Reads the parameters that {@link PageAddress#ofWindow} wrote. */
    static WindowFilter readWindow(PageAddress address, List<String> groups) {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        groups.forEach(group -> values.put(group, address.parameters().get(GROUP + group)));
        address.required("end");
        return new WindowFilter(WindowFilter.Match.EQUALS, address.time("start", 0), address.time("end", 0), values);
    }

    /** An address with the form filled in as it would be for a row's groups. */
    static PageAddress withGroups(PageAddress address, QueryResult.Row row, List<String> groups) {
        PageAddress chosen = address;
        for (String group : groups) {
            String value = row.get(group);
            boolean needsQuotes = value != null
                    && (value.isEmpty() || value.equals(NULL) || isQuoted(value) || !value.equals(value.strip()));
            chosen = chosen.with(GROUP + group, value == null ? NULL : needsQuotes ? '"' + value + '"' : value);
        }
        return chosen;
    }

    /**
     * The form.
     *
     * @param whole the same page without a choice
     * @param timeLabel the label of the first time; null if the rows have no times
     */
    static Form form(
            PageAddress address,
            PageAddress whole,
            @Nullable String timeLabel,
            List<String> groups,
            Form.Field... more) {
        List<Form.Field> fields = new ArrayList<>();
        if (timeLabel != null) {
            fields.add(Form.Field.text(address, timeLabel, "from", "yyyy-mm-dd hh:mm"));
            fields.add(Form.Field.text(address, "to", "to", "yyyy-mm-dd hh:mm"));
        }
        groups.forEach(group -> fields.add(Form.Field.text(address, group, GROUP + group, "any")));
        fields.addAll(List.of(more));
        boolean isChosen = fields.stream().anyMatch(field -> address.has(field.name()));
        return Form.to(whole, "choice", fields, "Show", isChosen ? Cell.link("Show all", whole.at("choice")) : null);
    }
}
