package dev.tidemark.run;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.Replay;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.engine.lookup.TimelineBuilder;
import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.expression.PostgresRules;
import dev.tidemark.system.Pause;
import io.github.bucket4j.TimeMeter;
import java.util.List;

/**
 * One attempt at a run's replay, in this process. It starts from a checkpoint or from the first row, and writes result
 * segments. They are committed, but stay invisible until the run completes.
 */
final class LocalReplay {
    private final Database database;
    private final Run run;
    private final RunSpec spec;
    private final Pipeline pipeline;
    private final RunResources resources;
    private final Progress progress;
    private final CutDimensions dimensions;

    LocalReplay(Database database, Run run, RunSpec spec, RunResources resources, Progress progress) {
        this.database = database;
        this.run = run;
        this.spec = spec;
        this.resources = resources;
        this.progress = progress;
        pipeline = spec.pipeline();
        dimensions = new CutDimensions(database, spec.cut(), pipeline);
    }

    ReplayResult replay() {
        try (SegmentWriter writer = new SegmentWriter(database, run.id(), spec.pipeline(), spec.layout(), resources);
                DiskScratch scratch = new DiskScratch(resources.threads())) {
            return pipeline.streams().isEmpty() ? layTimeline(writer, scratch) : replayRows(writer, scratch);
        } finally {
            progress.end();
        }
    }

    private ReplayResult layTimeline(SegmentWriter writer, Scratch scratch) {
        int tailId = writer.open(null);
        TimelineBuilder.build(pipeline, dimensions, scratch, writer.results().get(0));
        Totals totals = writer.flush();
        totals.add(dimensions.totals());
        return new ReplayResult(
                tailId,
                new Run.Start(0, 0, null),
                Micros.BEGINNING,
                new RunFigures(totals, List.of(), List.of(writer.figures())));
    }

    private ReplayResult replayRows(SegmentWriter writer, Scratch scratch) {
        Continuation.Choice choice =
                database.call(transaction -> new Continuation(transaction, spec, scratch).choose(run));
        try (Intake intake = spec.upstream() == null
                        ? new StreamIntake(database, spec, choice.checkpoint(), resources)
                        : new FeedIntake(database, spec, choice.checkpoint(), resources, scratch);
                ThreadLanes lanes = new ThreadLanes(writer.results())) {
            progress.begin(pipeline.name(), intake.rowsLeft());
            KeyLog keys = spec.savesState() ? writer::writeKeys : (block, expiry) -> {};
            Replay replay = new Replay(
                    pipeline,
                    intake.rowsToRemember(),
                    keys,
                    new Lookups(pipeline, dimensions, scratch),
                    new PostgresRules(database, pipeline),
                    scratch,
                    lanes);
            SegmentChain chain = new SegmentChain(database, run, writer);
            chain.begin(replay, choice.checkpoint());
            Throttle throttle = new Throttle(resources, TimeMeter.SYSTEM_NANOTIME, Pause::of);
            intake.pour(replay, chain, rows -> {
                throttle.pass(rows);
                progress.advance(rows);
            });
            replay.end(spec.finish());
            chain.end();
            chain.totals().add(dimensions.totals());
            List<SourceStatus> sources = intake.conclude(replay.position(), chain.totals());
            RunFigures figures = new RunFigures(chain.totals(), sources, List.of(intake.figures(), writer.figures()));
            return new ReplayResult(
                    chain.openId(), choice.start(), replay.position().watermark(), figures);
        }
    }
}
