package dev.tidemark.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.FieldPath;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Unit;
import dev.tidemark.definition.UnitSettings;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.ColumnNames;
import dev.tidemark.ingest.value.Dates;
import dev.tidemark.ingest.value.Numbers;
import dev.tidemark.ingest.value.Quantities;
import dev.tidemark.ingest.value.Spelling;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Maps each of an input's columns to the places of its value in a source's rows, by header name. */
final class Binding {
    private static final int MAX_NAMED = 12;

    /**
     * Where a row may have a value.
     *
     * @param cell the position of a cell
     * @param keys what leads from that cell to a field inside it
     * @param unit the unit that the cell's header names
     */
    record Place(int cell, List<String> keys, @Nullable String unit) {}

    private final Input input;
    private final List<String> names;
    private final ColumnNames index;
    private final Set<String> taken;
    private final Place[][] places;
    private final Place[][] unitPlaces;
    private @Nullable String clash;

    Binding(Input input, List<String> names) {
        this.input = input;
        this.names = names;
        index = new ColumnNames(names);
        taken = Set.copyOf(headers(input, List.of()));
        places = input.fileColumns().stream()
                .map(column -> find(column, column.paths(), column.units()))
                .toArray(Place[][]::new);
        unitPlaces = input.fileColumns().stream()
                .map(column -> find(column, column.unitPaths(), null))
                .toArray(Place[][]::new);
    }

    /** The headers under which a source has an input's columns, apart from some, in the order of the columns. */
    static List<String> headers(Input input, Collection<Column> without) {
        List<FileColumn> read = input.fileColumns().stream()
                .filter(column -> !without.contains(column.column()))
                .toList();
        return Stream.concat(read.stream().map(FileColumn::paths), read.stream().map(FileColumn::unitPaths))
                .flatMap(List::stream)
                .map(FieldPath::header)
                .distinct()
                .toList();
    }

    private Place[] find(FileColumn column, List<FieldPath> paths, @Nullable UnitSettings units) {
        List<Place> found = new ArrayList<>();
        for (FieldPath path : paths) {
            List<Integer> cells = matching(path.header(), units != null && !path.isNested());
            List<String> keys = path.steps().subList(1, path.steps().size());
            if (cells.isEmpty() && path.isNested()) {
                cells = matching(path.flattened(), units != null);
                keys = List.of();
            }
            if (cells.size() > 1) {
                clash = cells.stream()
                                .map(cell -> Words.quote(names.get(cell)) + " (cell " + (cell + 1) + ")")
                                .collect(joining(" and "))
                        + " could each be the column " + column.column().name() + ". Rename one";
            }
            if (!cells.isEmpty()) {
                String name = keys.isEmpty() ? names.get(cells.get(0)) : path.last();
                found.add(new Place(cells.get(0), keys, units == null ? null : unitIn(name, units)));
            }
        }
        return found.toArray(Place[]::new);
    }

    private List<Integer> matching(String header, boolean hasUnit) {
        return hasUnit ? index.findInAnyUnit(header, taken) : index.find(header, taken);
    }

    /** What a header has in brackets is its unit, unless that is no unit and the definition says which to assume. */
    private static @Nullable String unitIn(String header, UnitSettings units) {
        String unit = Quantities.ofHeader(header).unit();
        return unit != null && units.assumed() != null && Unit.parse(unit).isEmpty() ? null : unit;
    }

    /** The places of a column's value, in the order to try them. There are none if the source lacks the column. */
    Place[] places(int column) {
        return places[column];
    }

    /** The places of the unit of a column's value. */
    Place[] unitPlaces(int column) {
        return unitPlaces[column];
    }

    Stream<Integer> cells(Column column) {
        return Stream.concat(Stream.of(places[column.position()]), Stream.of(unitPlaces[column.position()]))
                .map(Place::cell);
    }

    /** An error message if several of the source's names match one column; otherwise null. */
    @Nullable
    String clash() {
        return clash;
    }

    /** Refuses a header that lacks a column, or has one twice. */
    void require(String source, Collection<Column> optional) {
        if (clash != null) {
            throw TidemarkException.input(source + ": " + clash + ".");
        }
        List<String> missing = new ArrayList<>();
        for (FileColumn column : input.fileColumns()) {
            int position = column.column().position();
            if (places[position].length == 0 && column.compute() == null && !optional.contains(column.column())) {
                missing.add(Words.quote(column.paths().get(0).flattened()));
            }
            if (unitPlaces[position].length == 0 && !column.unitPaths().isEmpty()) {
                missing.add(Words.quote(column.unitPaths().get(0).flattened()));
            }
        }
        if (!missing.isEmpty()) {
            boolean isData = names.stream()
                    .map(Spelling::plain)
                    .anyMatch(name ->
                            !Numbers.read(name).isEmpty() || !Dates.read(name).isEmpty());
            throw TidemarkException.input(source + " has no column "
                    + brief(missing.stream().distinct().toList()) + ", which " + input.name()
                    + " declares. It has "
                    + brief(names.stream().map(Words::quote).toList())
                    + ". Add what is missing, even if empty, or give the column a 'header' in the definition."
                    + (seemsASnapshot() ? " If the file is a full snapshot, give its time with --snapshot." : "")
                    + (isData ? " If the file has no header, give --no-header." : "")
                    + (names.size() == 1 ? " If its cells are separated in another way, give --separator." : ""));
        }
    }

    private boolean seemsASnapshot() {
        return input instanceof Dimension dimension
                && dimension.obstacleToSnapshots().isEmpty()
                && dimension.capture() == null
                && places[requireNonNull(dimension.validFrom()).position()].length == 0;
    }

    private static String brief(List<String> items) {
        return String.join(", ", items.subList(0, Math.min(items.size(), MAX_NAMED)))
                + (items.size() > MAX_NAMED ? " and " + (items.size() - MAX_NAMED) + " more" : "");
    }
}
