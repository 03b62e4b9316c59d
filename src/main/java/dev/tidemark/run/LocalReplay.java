package dev.tidemark.run;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.Replay;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.engine.lookup.TimelineBuilder;
import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.Cut;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.expression.PostgresRules;
import dev.tidemark.store.input.CutChanges;
import dev.tidemark.store.input.Redaction;
import dev.tidemark.system.Pause;
import io.github.bucket4j.TimeMeter;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Replays runs of one pipeline version in this process. Each starts from a checkpoint or from the first row, and writes
 * result segments. They are committed, but stay invisible until the catalog lists them.
 *
 * <p>An erasure replays many runs in turn. One that continues where the last one ended finds its keys still in memory,
 * and its dimensions too if those have not changed.
 */
final class LocalReplay implements AutoCloseable {
    /** A cut's dimensions, indexed for the lookups. */
    private record Indexed(Cut cut, Lookups lookups, Totals totals) {}

    /** A replay that has ended with no row after its last checkpoint. */
    private record Ended(Replay replay, Checkpoint at) {}

    private final Database database;
    private final Pipeline pipeline;
    private final Redaction redaction;
    private final RunResources resources;
    private final Progress progress;
    private final SegmentWriter writer;
    private final ThreadLanes lanes;
    private DiskScratch ofState;
    private DiskScratch ofDimensions = new DiskScratch(0);
    private @Nullable Indexed indexed;
    private @Nullable Ended ended;

    LocalReplay(
            Database database,
            Run first,
            RunSpec spec,
            Redaction redaction,
            RunResources resources,
            Progress progress) {
        this.database = database;
        this.redaction = redaction;
        this.resources = resources;
        this.progress = progress;
        pipeline = spec.pipeline();
        writer = new SegmentWriter(database, first.id(), pipeline, spec.layout(), resources);
        lanes = new ThreadLanes(writer.results());
        ofState = new DiskScratch(resources.threads());
    }

    /** One attempt at a new run. */
    static ReplayResult once(Database database, Run run, RunSpec spec, RunResources resources, Progress progress) {
        Run upstream = spec.upstream();
        Feed feed = upstream == null
                ? null
                : database.call(
                        transaction -> Feed.of(transaction, upstream, read -> Feed.Written.of(transaction, read)));
        try (LocalReplay local = new LocalReplay(database, run, spec, Redaction.NONE, resources, progress)) {
            return local.replay(run, spec, feed, continuation -> continuation.choose(run));
        }
    }

    /** Takes the feed if the pipeline reads another. */
    ReplayResult replay(
            Run run, RunSpec spec, @Nullable Feed feed, Function<Continuation, Continuation.Choice> chooser) {
        writer.writeFor(run);
        try {
            if (pipeline.streams().isEmpty()) {
                return layTimeline(spec.cut());
            }
            return replayRows(
                    run,
                    spec,
                    feed,
                    database.call(
                            transaction -> chooser.apply(new Continuation(transaction, spec, redaction, ofState))));
        } finally {
            progress.end();
        }
    }

    private ReplayResult layTimeline(Cut cut) {
        CutDimensions dimensions = new CutDimensions(database, cut, pipeline, redaction);
        int tailId = writer.open(null);
        TimelineBuilder.build(
                pipeline, dimensions, renewState(), writer.results().get(0));
        Totals totals = writer.flush();
        totals.add(dimensions.totals());
        return new ReplayResult(
                tailId,
                new Run.Start(0, 0, null),
                Micros.BEGINNING,
                new RunFigures(totals, List.of(), List.of(writer.figures())));
    }

    private ReplayResult replayRows(Run run, RunSpec spec, @Nullable Feed feed, Continuation.Choice choice) {
        Checkpoint from = choice.checkpoint();
        Replay kept = ended != null && spec.savesState() && ended.at().equals(from) ? ended.replay() : null;
        ended = null;
        Scratch scratch = kept == null ? renewState() : ofState;
        try (Intake intake = feed == null
                ? new StreamIntake(database, spec, from, redaction, resources)
                : new FeedIntake(database, spec, feed, from, resources, scratch)) {
            progress.begin(pipeline.name(), intake.rowsLeft());
            Indexed dimensions = index(spec.cut());
            KeyLog keys = spec.savesState() ? writer::writeKeys : (block, expiry) -> {};
            Replay replay = kept != null
                    ? kept
                    : new Replay(
                            pipeline,
                            intake.rowsToRemember(),
                            keys,
                            dimensions.lookups(),
                            new PostgresRules(database, pipeline),
                            scratch,
                            lanes);
            if (kept != null) {
                replay.reopen(dimensions.lookups());
            }
            SegmentChain chain = new SegmentChain(database, run, writer);
            chain.begin(replay, from, /* hasKeys= */ kept != null);
            Throttle throttle = new Throttle(resources, TimeMeter.SYSTEM_NANOTIME, Pause::of);
            intake.pour(replay, chain, rows -> {
                throttle.pass(rows);
                progress.advance(rows);
            });
            replay.end(spec.finish());
            chain.end();
            Checkpoint last = chain.last();
            if (last != null && feed == null && spec.savesState()) {
                ended = new Ended(replay, last);
            }
            chain.totals().add(dimensions.totals());
            List<SourceStatus> sources = intake.conclude(replay.position(), chain.totals());
            RunFigures figures = new RunFigures(chain.totals(), sources, List.of(intake.figures(), writer.figures()));
            return new ReplayResult(
                    chain.openId(), choice.start(), replay.position().watermark(), figures);
        }
    }

    private Scratch renewState() {
        DiskScratch old = ofState;
        ofState = new DiskScratch(resources.threads());
        old.close();
        return ofState;
    }

    private Indexed index(Cut cut) {
        if (indexed != null && hasSameDimensions(indexed.cut(), cut)) {
            return indexed;
        }
        indexed = null;
        ofDimensions.close();
        ofDimensions = new DiskScratch(0);
        CutDimensions rows = new CutDimensions(database, cut, pipeline, redaction);
        indexed = new Indexed(cut, new Lookups(pipeline, rows, ofDimensions), rows.totals());
        return indexed;
    }

    private boolean hasSameDimensions(Cut one, Cut other) {
        return one.until() == other.until()
                && database.call(transaction -> pipeline.allLookups().stream()
                        .allMatch(lookup -> new CutChanges(transaction, lookup.input(), one, other).isEmpty()));
    }

    @Override
    public void close() {
        lanes.close();
        ofState.close();
        ofDimensions.close();
        writer.close();
    }
}
