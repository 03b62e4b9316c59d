package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.audit.PipelineStatus;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.schedule.NextRuns;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Where each pipeline stands. */
public record PipelinesPage(Frame frame, List<Card> pipelines) {
    /** A pipeline's name, its state in a word, and the facts behind that. */
    public record Card(Cell name, Cell state, List<Fact> facts) {}

    static PipelinesPage read(Transaction transaction) {
        Definition definition;
        try {
            definition = new Definitions(transaction).current();
        } catch (TidemarkException failure) {
            if (failure.kind() != TidemarkException.Kind.INPUT) {
                throw failure;
            }
            return new PipelinesPage(new Frame("Pipelines", List.of(), ""), List.of());
        }
        Map<String, Instant> firings = NextRuns.next(transaction);
        return new PipelinesPage(
                Frame.of("Pipelines", definition),
                PipelineStatus.of(transaction, List.of()).stream()
                        .map(status -> card(
                                status, definition.pipeline(status.pipeline().name()), firings))
                        .toList());
    }

    private static Card card(PipelineStatus status, Pipeline applied, Map<String, Instant> firings) {
        List<Fact> facts = new ArrayList<>();
        Run run = status.current();
        if (run == null) {
            facts.add(Fact.of("Current run", "none; start one with: tidemark run " + applied.name()));
        } else {
            facts.add(new Fact("Current run", Cell.link("Run " + run.id(), Address.run(run.id()))));
            facts.add(new Fact("Started", Cell.time(run.startedAt().truncatedTo(ChronoUnit.SECONDS))));
            if (!applied.streams().isEmpty()) {
                facts.add(new Fact("Watermark", RunPage.watermark(run)));
                status.holder()
                        .filter(source -> !run.finish())
                        .ifPresent(source -> facts.add(Fact.of("Held back by", source.label())));
                facts.add(Fact.of(
                        "Pending",
                        Words.count(
                                status.pending(), status.pipeline().windowing().isPresent() ? "window" : "row")));
            }
        }
        Run newer = status.unpromoted();
        if (newer != null) {
            facts.add(new Fact(
                    "Newer run", Cell.link("Run " + newer.id() + ", " + newer.status(), Address.run(newer.id()))));
        }
        String waiting = counts(status, Backlog::added);
        String voided = counts(status, Backlog::voided);
        facts.add(Fact.of("Not replayed", waiting.isEmpty() ? "nothing" : waiting));
        if (!voided.isEmpty()) {
            facts.add(Fact.of("Voided since", voided));
        }
        if (status.definitionChanged()) {
            facts.add(Fact.of("Definition", "changed since the current run"));
        }
        Object schedule = applied.runPolicy().schedule();
        Instant next = firings.get(applied.name());
        facts.add(Fact.of("Schedule", schedule == null ? "none" : schedule.toString()));
        if (schedule != null) {
            facts.add(new Fact(
                    "Next firing",
                    next == null ? Cell.of("not yet planned") : Cell.time(next.truncatedTo(ChronoUnit.SECONDS))));
        }
        boolean behind = status.definitionChanged() || !waiting.isEmpty() || !voided.isEmpty();
        String state =
                newer != null ? newer.status().toString() : run == null ? "never run" : behind ? "behind" : "current";
        return new Card(Cell.link(applied.name(), Address.pipeline(applied.name())), Cell.state(state), facts);
    }

    private static String counts(PipelineStatus status, ToLongFunction<Backlog> count) {
        return status.backlog().stream()
                .filter(input -> count.applyAsLong(input) > 0)
                .map(input -> Words.count(count.applyAsLong(input), "row") + " of " + input.input())
                .collect(joining(", "));
    }
}
