package dev.tidemark.yaml;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Collects what is wrong with one file. */
final class Problems {
    private static final int MAX_SHOWN = 50;

    private final String file;
    private final List<Problem> found = new ArrayList<>();

    Problems(String file) {
        this.file = file;
    }

    void add(Problem problem) {
        if (problem.line() > 0) {
            found.add(problem);
        }
    }

    int count() {
        return found.size();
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

    void throwIfAny() {
        if (!found.isEmpty()) {
            throw refusal();
        }
    }

    TidemarkException refusal() {
        List<String> lines = found.stream()
                .sorted(Comparator.comparingInt(Problem::line))
                .map(problem -> file + ":" + problem.line() + ": " + problem.getMessage())
                .distinct()
                .toList();
        String shown = lines.stream().limit(MAX_SHOWN).collect(joining("\n  ", "\n  ", ""));
        return TidemarkException.input(
                "The definition has " + Words.count(lines.size(), "error") + "; nothing was changed." + shown);
    }
}
