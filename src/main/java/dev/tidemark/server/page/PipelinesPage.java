package dev.tidemark.server.page;

import dev.tidemark.app.Application;
import dev.tidemark.app.ReadStatus;
import dev.tidemark.audit.status.Health;
import dev.tidemark.audit.status.PipelineStatus;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.Retired;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Descriptions;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.text.UpstreamText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where each pipeline stands. */
public record PipelinesPage(Frame frame, @Nullable Graph graph, List<Card> pipelines) {
    /** A pipeline's name, its health, its description if it has one, and the facts behind its health. */
    public record Card(Cell name, Cell state, String description, List<Notice> notices, List<Fact> facts) {}

    static PipelinesPage read(Application app) {
        Optional<Definition> definition = app.findDefinition();
        if (definition.isEmpty()) {
            return new PipelinesPage(Frame.bare("Pipelines"), null, List.of());
        }
        List<Card> cards = cards(app, definition.get(), new ReadStatus(app).withRetired(List.of()));
        Map<String, Cell> states = new LinkedHashMap<>();
        definition.get().pipelines().keySet().forEach(name -> states.put(name, Cell.state("never run")));
        cards.forEach(card -> states.replace(card.name().text(), card.state()));
        return new PipelinesPage(Frame.of("Pipelines", definition.get()), new Graph(definition.get(), states), cards);
    }

    static List<Card> cards(Application app, Definition definition, ReadStatus.Overview all) {
        Map<String, Instant> firings = new ReadStatus(app).nextFirings();
        return Stream.concat(
                        all.applied().stream().map(status -> card(status, definition.descriptions(), firings)),
                        all.retired().stream().map(PipelinesPage::card))
                .toList();
    }

    private static Card card(Retired retired) {
        Run run = retired.current();
        Health health = Health.of(retired);
        return new Card(
                Cell.pipeline(retired.pipeline()),
                Cell.health(health),
                "",
                Notice.of(health, run),
                List.of(
                        new Fact("Current run", run == null ? Cell.of("none") : Cell.run(run.id())),
                        new Fact("Retired", Cell.moment(retired.since()))));
    }

    private static Card card(PipelineStatus status, Descriptions descriptions, Map<String, Instant> firings) {
        Pipeline applied = status.applied();
        List<Fact> facts = new ArrayList<>();

        Run run = status.current();
        if (run == null) {
            facts.add(Fact.of("Current run", "none; start one with: tidemark run " + applied.name()));
        } else {
            facts.add(new Fact("Current run", Cell.run(run.id())));
            facts.add(new Fact("Started", Cell.moment(run.startedAt())));
            if (!applied.streams().isEmpty()) {
                facts.add(new Fact("Watermark", RunFacts.watermark(run)));
                status.holder()
                        .filter(source -> !run.finish())
                        .ifPresent(source -> facts.add(Fact.of("Slowest source", source.label())));
                facts.add(Fact.of(
                        "Pending",
                        Words.count(
                                status.pending(), status.pipeline().windowing().isPresent() ? "window" : "row")));
            }
        }
        UpstreamText.of(status).ifPresent(text -> facts.add(Fact.of("Upstream", text)));
        Run newer = status.unpromoted();
        if (newer != null) {
            facts.add(new Fact(
                    "Newer run",
                    Cell.link(
                            "Run " + newer.id() + ", " + (status.isKilled(newer) ? "killed" : newer.status()),
                            PageAddress.run(newer.id()))));
        }
        String waiting = String.join(", ", status.rowsByInput(Backlog::added));
        String voided = String.join(", ", status.rowsByInput(Backlog::voided));
        facts.add(Fact.of("Not replayed", waiting.isEmpty() ? "nothing" : waiting));
        if (!voided.isEmpty()) {
            facts.add(Fact.of("Voided since", voided));
        }
        if (status.definitionChanged()) {
            facts.add(Fact.of("Definition", "changed since the current run"));
        }
        if (!status.changedFunctions().isEmpty()) {
            facts.add(Fact.of("Functions", UserFunctions.describe(status.changedFunctions())));
        }
        Object schedule = applied.runPolicy().schedule();
        Instant next = firings.get(applied.name());
        facts.add(Fact.of("Schedule", schedule == null ? "none" : schedule.toString()));
        if (schedule != null) {
            facts.add(new Fact("Next firing", next == null ? Cell.of("not yet planned") : Cell.moment(next)));
        }
        return new Card(
                Cell.pipeline(applied.name()),
                Cell.health(status.health()),
                descriptions.of(applied.name()).orElse(""),
                Notice.of(status.health(), run),
                facts);
    }
}
