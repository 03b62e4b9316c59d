package dev.tidemark.yaml;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Collects what is wrong with one definition. */
final class Problems {
    private static final int MAX_SHOWN = 50;

    private final Comparator<Place> order;
    private final List<Problem> found = new ArrayList<>();
    private int followOns;

    /** The problems of {@code firstFile} are listed before those of the files that it includes. */
    Problems(String firstFile) {
        order = Comparator.<Place, Boolean>comparing(place -> !place.file().equals(firstFile))
                .thenComparing(Place::file)
                .thenComparingInt(Place::line);
    }

    void add(Problem problem) {
        if (!problem.isFollowOn()) {
            found.add(problem);
        } else if (!found.isEmpty()) {
            followOns++;
        }
    }

    int count() {
        return found.size();
    }

    /** Also counts the steps that failed only because of an earlier problem. */
    int countWithFollowOns() {
        return found.size() + followOns;
    }

    /** Runs a step and returns its result. If it throws a problem, that is recorded and the result is empty. */
    <T> Optional<T> attempt(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (Problem problem) {
            add(problem);
            return Optional.empty();
        }
    }

    void check(Runnable step) {
        try {
            step.run();
        } catch (Problem problem) {
            add(problem);
        }
    }

    /** Runs a whole reading, and returns its result unless any problem was found. */
    <T> T require(Supplier<T> reading) {
        Optional<T> result = attempt(reading);
        throwIfAny();
        return result.orElseThrow();
    }

    void throwIfAny() {
        if (!found.isEmpty()) {
            throw refusal();
        }
    }

    TidemarkException refusal() {
        List<String> lines = found.stream()
                .sorted(Comparator.comparing(Problem::place, order))
                .map(problem -> problem.place() + ": " + problem.getMessage())
                .distinct()
                .toList();
        String shown = lines.stream().limit(MAX_SHOWN).collect(joining("\n  ", "\n  ", ""));
        return TidemarkException.input(
                "The definition has " + Words.count(lines.size(), "error") + "; nothing was changed." + shown);
    }
}
