package dev.tidemark.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.lookup.ClockOffsets;
import dev.tidemark.engine.lookup.Restatement;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.plan.Storage;
import dev.tidemark.row.Values;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.input.CutChanges;
import dev.tidemark.store.input.Redaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the checkpoint that a run continues from: the furthest one that is still valid. A checkpoint is valid if no
 * difference between its cut and the run's cut could have changed the rows replayed before it.
 *
 * <p>For example, new events that arrived after the checkpoint's last row leave it valid. A voided load of earlier
 * events does not, so the run rewinds to an earlier checkpoint, or to the first row.
 */
public final class Continuation {
    /** Where the run begins: after the checkpoint, or at the first row if that is null. */
    public record Choice(@Nullable Checkpoint checkpoint, Run.Start start) {}

    private record Difference(
            CutChanges changes, Optional<CutChanges.First> added, Optional<CutChanges.First> removed) {
        boolean touches(Checkpoint checkpoint) {
            return Stream.concat(added.stream(), removed.stream()).anyMatch(first -> isBefore(first, checkpoint));
        }
    }

    private final Transaction transaction;
    private final RunSpec spec;
    private final Segments segments;
    private final Scratch scratch;
    private final Redaction redaction;
    private final Map<Integer, Restatement> latestRestatements = new HashMap<>();
    private final Map<List<Object>, Restatement> restatements = new HashMap<>();
    private final Map<List<Object>, Difference> differences = new HashMap<>();

    public Continuation(Transaction transaction, RunSpec spec, Scratch scratch) {
        this(transaction, spec, Redaction.NONE, scratch);
    }

    Continuation(Transaction transaction, RunSpec spec, Redaction redaction, Scratch scratch) {
        this.redaction = redaction;
        this.scratch = scratch;
        this.transaction = transaction;
        this.spec = spec;
        segments = new Segments(transaction);
    }

    /**
     * Chooses where the run begins. Even a run from scratch may continue from a checkpoint of its own earlier attempt.
     */
    public Choice choose(Run run) {
        if (spec.fromScratch()) {
            return new Choice(segments.checkpointsOf(run).stream().findFirst().orElse(null), new Run.Start(0, 0, null));
        }
        List<Checkpoint> all = segments.checkpoints(run.pipeline());
        long furthest = all.isEmpty() ? 0 : all.get(0).index();
        if (spec.pipeline().plan().storage().format() == Storage.ROWS) {
            // Its views could not be upgraded, and so show only the segments that the run itself has listed.
            return new Choice(
                    null,
                    new Run.Start(
                            0,
                            furthest,
                            all.isEmpty() ? null : "its views were altered by hand, and could not be upgraded"));
        }
        List<Checkpoint> candidates = segments.checkpoints(spec.version(), run);
        String reason = null;
        if (candidates.isEmpty() && !all.isEmpty()) {
            reason = segments.lastSaverOf(spec.version())
                    .map(saver -> change(saver, run))
                    .orElseGet(() -> isOfOlderStorage(all.get(0))
                            ? "Tidemark now stores results in another format"
                            : spec.upstream() == null
                                    ? "the definition has changed"
                                    : "its definition, or an upstream's, has changed");
        }
        for (Checkpoint checkpoint : candidates) {
            Optional<String> objection = objection(checkpoint);
            if (objection.isEmpty()) {
                long rewound = reason == null ? 0 : furthest - checkpoint.index();
                return new Choice(checkpoint, new Run.Start(checkpoint.index(), rewound, reason));
            }
            reason = objection.get();
        }
        return new Choice(null, new Run.Start(0, furthest, reason));
    }

    /** Chooses among checkpoints that are known to suit the definition and the upstream, the furthest first. */
    Choice chooseAmong(List<Checkpoint> candidates) {
        Checkpoint valid = candidates.stream()
                .filter(checkpoint -> objectionOfInputs(checkpoint).isEmpty())
                .findFirst()
                .orElse(null);
        return new Choice(valid, new Run.Start(valid == null ? 0 : valid.index(), 0, null));
    }

    /** Explains why a run cannot use a checkpoint that {@code saver} made with the same definition. */
    private String change(Run saver, Run run) {
        if (spec.pipeline().isRead() && !segments.hasFeed(saver)) {
            return "another pipeline now reads it";
        }
        List<String> functions = saver.functionsDifferingFrom(run);
        if (!functions.isEmpty()) {
            return UserFunctions.describe(functions);
        }
        if (!saver.versions().tzdata().equals(run.versions().tzdata())) {
            return "the time-zone data has changed";
        }
        return !spec.pipeline().computations().isEmpty()
                        && !saver.versions().postgres().equals(run.versions().postgres())
                ? "PostgreSQL, which evaluates the expressions, has another version"
                : "Tidemark now saves its state in another format";
    }

    private boolean isOfOlderStorage(Checkpoint checkpoint) {
        int versionId = segments.saverOf(checkpoint).versionId();
        return new Definitions(transaction)
                        .version(versionId)
                        .pipeline()
                        .plan()
                        .storage()
                        .format()
                < spec.pipeline().plan().storage().format();
    }

    private Optional<String> objection(Checkpoint checkpoint) {
        Run upstream = spec.upstream();
        if (upstream != null && !segments.shows(upstream, requireNonNull(checkpoint.upstreamSegmentId()))) {
            return Optional.of(upstream.pipeline() + " was replayed again"
                    + (upstream.start().reason() == null
                            ? ""
                            : ": " + upstream.start().reason()));
        }
        return objectionOfInputs(checkpoint);
    }

    private Optional<String> objectionOfInputs(Checkpoint checkpoint) {
        for (EventStream stream : spec.upstream() == null ? spec.pipeline().streams() : List.<EventStream>of()) {
            Difference difference = difference(stream, checkpoint);
            Optional<String> objection = difference
                    .removed()
                    .filter(first -> isBefore(first, checkpoint))
                    .map(first -> describeRemoval(stream, first))
                    .or(() -> difference
                            .added()
                            .filter(first -> isBefore(first, checkpoint))
                            .map(first -> stream.name() + " has a new row with an earlier arrival, "
                                    + Values.text(
                                            Type.TIMESTAMP, first.arrival().arrivedAt())));
            if (objection.isPresent()) {
                return objection;
            }
        }
        return IntStream.range(0, spec.pipeline().allLookups().size())
                .mapToObj(lookup -> objection(checkpoint, lookup))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /**
     * Returns the reason, if there is one, why changes to a lookup's dimension make the checkpoint invalid. A change is
     * harmless if it takes effect after every time that the lookup has asked about. A version that fills a gap is also
     * harmless if the lookup has never missed. For {@code as_known}, so is any version that arrived after the
     * checkpoint's last row.
     */
    private Optional<String> objection(Checkpoint checkpoint, int number) {
        Lookup lookup = spec.pipeline().allLookups().get(number);
        Difference difference = difference(lookup.input(), checkpoint);
        if (lookup.asKnown()
                ? !difference.touches(checkpoint)
                : difference.added().isEmpty() && difference.removed().isEmpty()) {
            return Optional.empty();
        }
        // Comparing histories reads the dimension, so what rules out a later checkpoint is tried on this one first.
        Restatement later = latestRestatements.get(number);
        long from = later == null ? Micros.FOREVER : affectedFrom(later, checkpoint, number);
        if (from == Micros.FOREVER) {
            Restatement own = restatements.computeIfAbsent(
                    List.of(number, checkpoint.cut()), first -> restatement(lookup, difference));
            latestRestatements.put(number, own);
            from = affectedFrom(own, checkpoint, number);
        }
        if (from == Micros.FOREVER) {
            return Optional.empty();
        }
        return Optional.of(difference
                .removed()
                .map(first -> describeRemoval(lookup.dimension(), first))
                .orElse(lookup.dimension().name()
                        + (lookup.stream() == null ? " was restated " : " has new rows to look up ")
                        + (from == Micros.BEGINNING ? "for all time" : "from " + Values.text(Type.TIMESTAMP, from))));
    }

    private Restatement restatement(Lookup lookup, Difference difference) {
        if (lookup.stream() != null) {
            return difference.changes().earliestChangedVersion(lookup.stream());
        }
        return lookup.asKnown() || difference.removed().isPresent()
                ? difference.changes().earliestChange()
                : difference.changes().restatement(spec.pipeline().plan(), lookup, redaction, scratch);
    }

    /** The time from which a restatement affects the rows before a checkpoint; {@link Micros#FOREVER} if it does not. */
    private long affectedFrom(Restatement restatement, Checkpoint checkpoint, int lookup) {
        if (lookup == spec.pipeline().lookups().size()) {
            ClockOffsets.Horizons offsets = ClockOffsets.Horizons.among(checkpoint.lookupHorizons());
            return restatement.any() <= offsets.missed()
                    ? restatement.any()
                    : restatement.known() <= offsets.asked() ? restatement.known() : Micros.FOREVER;
        }
        long horizon = checkpoint.lookupHorizons().get(lookup);
        boolean mayFillMiss = restatement.any() <= horizon
                && segments.totalsThrough(checkpoint.segmentId())
                                .missed(spec.pipeline().lookups().get(lookup))
                                .rows()
                        > 0;
        long from = mayFillMiss ? restatement.any() : restatement.known();
        return from <= horizon ? from : Micros.FOREVER;
    }

    private static String describeRemoval(Input input, CutChanges.First first) {
        return first.loadId() == null
                ? "this cut lacks rows of " + input.name()
                : "load " + first.loadId() + " of " + input.name() + " is voided, or not in this cut";
    }

    private static boolean isBefore(CutChanges.First first, Checkpoint checkpoint) {
        return !first.arrival().isAfter(checkpoint.last());
    }

    private Difference difference(Input input, Checkpoint checkpoint) {
        return differences.computeIfAbsent(List.of(input.name(), checkpoint.cut()), first -> {
            CutChanges changes = new CutChanges(transaction, input, checkpoint.cut(), spec.cut());
            return new Difference(changes, changes.firstAdded(), changes.firstRemoved());
        });
    }
}
