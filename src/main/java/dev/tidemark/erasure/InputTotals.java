package dev.tidemark.erasure;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Input;
import dev.tidemark.model.Cut;
import dev.tidemark.model.Run;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.store.erasure.HashShifts;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Gives the totals that some runs' inputs will have after an erasure, with one scan of each input's touched rows. */
final class InputTotals {
    private final HashShifts shifts;
    private final Set<Cut> cuts;
    private final Map<List<Object>, Map<Cut, Total>> byColumns = new HashMap<>();

    InputTotals(HashShifts shifts, Collection<Run> runs) {
        this.shifts = shifts;
        cuts = runs.stream().map(Run::cut).collect(Collectors.toSet());
    }

    /** Changes the total that a run has recorded for an input. */
    void shift(Run run, Input input, Totals recorded) {
        recorded.of(input)
                .add(requireNonNull(byColumns
                        .computeIfAbsent(List.of(input.name(), input.columns()), first -> shifts.ofInput(input, cuts))
                        .get(run.cut())));
    }
}
