package dev.tidemark.ingest.draft;

import dev.tidemark.definition.Unit;
import dev.tidemark.ingest.value.Numbers;
import dev.tidemark.ingest.value.Quantities;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the unit of a column's numbers: in its cells, in its header, or in another column. */
final class UnitProfile {
    private final String header;
    private @Nullable Unit inCells;
    private boolean isInEveryCell;
    private @Nullable Profile namedIn;

    /** Takes whether the cells may have units at all. */
    UnitProfile(String header, boolean mayBeInCells) {
        this.header = header;
        isInEveryCell = mayBeInCells;
    }

    /** The first of some symbols as a unit, if they are all units of one kind. */
    static Optional<Unit> common(Collection<String> symbols) {
        return symbols.stream()
                .findFirst()
                .flatMap(Unit::parse)
                .filter(first -> symbols.stream()
                        .allMatch(symbol ->
                                Unit.parse(symbol).filter(first::convertsTo).isPresent()));
    }

    void add(String plain) {
        if (isInEveryCell) {
            Optional<Unit> unit = symbolIn(plain)
                    .flatMap(symbol ->
                            inCells != null && inCells.symbol().equals(symbol) ? Optional.of(inCells) : called(symbol));
            inCells = inCells == null ? unit.orElse(null) : inCells;
            isInEveryCell = inCells != null && unit.filter(inCells::convertsTo).isPresent();
        }
    }

    /** Letters count as a unit only after a space, because 12A is more often a seat than a current. */
    private static Optional<String> symbolIn(String plain) {
        Quantities.Split split = Quantities.ofCell(plain);
        return Optional.ofNullable(split.unit())
                .filter(symbol -> plain.endsWith(" " + symbol) || symbol.matches("%|°.?"))
                .filter(any -> !Numbers.read(split.rest()).isEmpty());
    }

    /** A bare C or F is seldom a coulomb or a farad. */
    private Optional<Unit> called(String symbol) {
        return symbol.matches("[CF]")
                ? Unit.parse("°" + symbol).filter(any -> header.matches("(?is).*temp.*"))
                : Unit.parse(symbol);
    }

    void takeFrom(Profile column) {
        namedIn = column;
    }

    Optional<Profile> namedIn() {
        return Optional.ofNullable(namedIn);
    }

    /** Takes whether all the cells are bare numbers. */
    Optional<Unit> unit(boolean areNumbers) {
        if (!areNumbers) {
            return Optional.ofNullable(isInEveryCell ? inCells : null);
        }
        return Optional.ofNullable(Quantities.ofHeader(header).unit())
                .flatMap(this::called)
                .or(() -> namedIn().flatMap(column -> common(column.words())));
    }
}
