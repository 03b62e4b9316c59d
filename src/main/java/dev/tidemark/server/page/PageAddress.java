package dev.tidemark.server.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Close;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Windowing;
import java.net.URLEncoder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A page's path and parameters: read from a request, or changed into a link. */
record PageAddress(String path, Map<String, String> parameters) {
    static final int PAGE_ROWS = 25;
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?))?Z?");

    static PageAddress of(String path, Map<String, List<String>> query) {
        Map<String, String> parameters = new LinkedHashMap<>();
        query.forEach((name, values) -> parameters.put(name, values.isEmpty() ? "" : values.get(0)));
        if (parameters.values().stream().anyMatch(value -> value.indexOf(0) >= 0)) {
            throw TidemarkException.input("The address holds a NUL character, which no stored text does.");
        }
        return new PageAddress(path, parameters);
    }

    static PageAddress pipeline(String name) {
        return new PageAddress("/pipelines/" + name, Map.of());
    }

    static PageAddress tune(String pipeline) {
        return new PageAddress("/pipelines/" + pipeline + "/tune", Map.of());
    }

    static PageAddress run(int id) {
        return new PageAddress("/runs/" + id, Map.of());
    }

    static PageAddress restatements(String pipeline) {
        return new PageAddress("/pipelines/" + pipeline + "/restatements", Map.of());
    }

    static PageAddress adjustments(Close close) {
        return new PageAddress("/pipelines/" + close.pipeline() + "/adjustments", Map.of()).with("close", close.name());
    }

    static PageAddress events(int run) {
        return new PageAddress("/runs/" + run + "/event", Map.of());
    }

    static PageAddress event(int run, String seq) {
        return events(run).with("seq", seq);
    }

    static PageAddress diff(int before, int after) {
        return new PageAddress("/diff", Map.of()).with("old", before).with("new", after);
    }

    /** The address of the page for a row's window. */
    static PageAddress window(int run, Windowing windowing, QueryResult.Row row) {
        return window(run).ofWindow(row, Choice.groupsOf(windowing));
    }

    static PageAddress window(int run) {
        return new PageAddress("/runs/" + run + "/window", Map.of());
    }

    /** With the parameters that name a row's window. A NULL group is omitted, to distinguish it from empty text. */
    PageAddress ofWindow(QueryResult.Row row, List<String> groups) {
        PageAddress address = with("start", row.get("window_start")).with("end", row.get("window_end"));
        for (String group : groups) {
            address = address.with(Choice.GROUP + group, row.get(group));
        }
        return address;
    }

    /** With a parameter set, or, for null, without it. */
    PageAddress with(String name, @Nullable Object value) {
        Map<String, String> changed = new LinkedHashMap<>(parameters);
        changed.compute(name, (key, was) -> value == null ? null : value.toString());
        return new PageAddress(path, changed);
    }

    PageAddress without(String... names) {
        Map<String, String> changed = new LinkedHashMap<>(parameters);
        Stream.of(names).forEach(changed::remove);
        return new PageAddress(path, changed);
    }

    String text(String name) {
        return parameters.getOrDefault(name, "").strip();
    }

    boolean has(String name) {
        return !text(name).isEmpty();
    }

    String required(String name) {
        if (!has(name)) {
            throw TidemarkException.input("The address lacks the parameter '" + name + "'.");
        }
        return text(name);
    }

    long number(String name, long otherwise) {
        if (has(name) && !text(name).matches("\\d{1,15}")) {
            throw TidemarkException.input("'" + name + "' takes a whole number, not " + Words.quote(text(name)) + ".");
        }
        return has(name) ? Long.parseLong(text(name)) : otherwise;
    }

    /** A time in UTC, as microseconds. */
    long time(String name, long otherwise) {
        if (!has(name)) {
            return otherwise;
        }
        Matcher parts = TIME.matcher(text(name));
        try {
            if (!parts.matches()) {
                throw new DateTimeException(name);
            }
            return Micros.of(LocalDate.parse(parts.group(1))
                    .atTime(LocalTime.parse(Objects.toString(parts.group(2), "00:00")))
                    .toInstant(ZoneOffset.UTC));
        } catch (DateTimeException wrong) {
            throw TidemarkException.input(
                    "'" + name + "' takes a time in UTC, such as 2026-01-31 or 2026-01-31 09:30, not "
                            + Words.quote(text(name)) + ".",
                    wrong);
        }
    }

    /** The first microsecond after a time. A date stands for its whole day. */
    long after(String name, long otherwise) {
        return has(name) ? time(name, otherwise) + (text(name).contains(":") ? 1 : Micros.DAY) : otherwise;
    }

    /** With only the parameters that say what a page is about, and none of its filters or page numbers. */
    PageAddress only(String... names) {
        Map<String, String> kept = new LinkedHashMap<>(parameters);
        kept.keySet().retainAll(List.of(names));
        return new PageAddress(path, kept);
    }

    /** Reads a page number, counted from 1, from the named parameter. */
    Paging paging(String name) {
        return new Paging((Math.max(1, number(name, 1)) - 1) * PAGE_ROWS, PAGE_ROWS);
    }

    String at(String fragment) {
        return this + "#" + fragment;
    }

    @Override
    public String toString() {
        return parameters.isEmpty()
                ? path
                : parameters.entrySet().stream()
                        .map(parameter -> URLEncoder.encode(parameter.getKey(), UTF_8) + "="
                                + URLEncoder.encode(parameter.getValue(), UTF_8))
                        .collect(joining("&", path + "?", ""));
    }
}
