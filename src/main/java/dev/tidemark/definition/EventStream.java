package dev.tidemark.definition;

import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stream of events.
 *
 * @param sources the values of {@code source} to wait for from the start, as text
 * @param changes null if its rows never change. It is not among the {@link #roles}, so a stored stream can gain it.
 */
public record EventStream(
        String name,
        List<FileColumn> fileColumns,
        @Nullable Column arrival,
        ZoneId zone,
        FileSettings file,
        @Nullable Capture capture,
        @Nullable Column id,
        Column time,
        @Nullable Column source,
        List<String> sources,
        LoadShedding shed,
        @Nullable Changes changes,
        Personal personal)
        implements Input {

    @Override
    public Map<String, List<Column>> roles() {
        Map<String, List<Column>> roles = new LinkedHashMap<>();
        roles.put("id", Stream.ofNullable(id).toList());
        roles.put("time", List.of(time));
        roles.put("arrival", Stream.ofNullable(arrival).toList());
        roles.put("source", Stream.ofNullable(source).toList());
        return roles;
    }

    @Override
    public List<Column> required() {
        return Stream.concat(Stream.of(time), Stream.ofNullable(arrival)).toList();
    }

    /** The stream as a lookup reads it: each row is a version of its key, valid from the row's time. */
    public Dimension asDimension(List<Column> key) {
        return new Dimension(name, fileColumns, arrival, zone, file, null, key, time, null, null, null, null, personal);
    }
}
