package dev.tidemark.engine;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Wraps an operator so that its state can outgrow the heap, in the manner of a grace hash join.
 *
 * <p>While the state fits its budget, calls go straight to the wrapped operator. Once it does not, the state and all
 * later rows are split by key into 32 spools (temporary files), and each rise of the watermark is recorded in one more.
 * At the next checkpoint, or at the end of the input, each spool is replayed alone through a new operator, with the
 * recorded watermarks.
 *
 * <p>For example, if row 7 is spooled and row 9, of another key, raises the watermark, then the replay of row 7's spool
 * sees row 7 and then the rise at index 9. Keys do not affect each other, so the results are the same as without
 * spilling. They are only reported later.
 */
final class SpillingOperator implements Operator {
    private static final int BITS_PER_LEVEL = 5;
    /** How many times the keys can be split. A spool that is still too large is split again, but only once. */
    private static final int LEVELS = 2;

    private final Pipeline pipeline;
    private final Scratch scratch;
    private final Results results;
    private final int level;
    private final RowWriter record = RowWriter.exact(256);

    private @Nullable Operator resident;
    /**
     * One spool for each subset of the keys. It holds their state as of the watermark {@link #spooledAt}, followed by
     * the rows that have arrived since.
     */
    private final Scratch.Spool[] spools = new Scratch.Spool[1 << BITS_PER_LEVEL];

    private Scratch.@Nullable Spool advances;
    private long spooledAt;
    private long watermark = Micros.BEGINNING;

    SpillingOperator(Pipeline pipeline, Scratch scratch, Results results, int level) {
        this.pipeline = pipeline;
        this.scratch = scratch;
        this.results = results;
        this.level = level;
        resident = Operators.create(pipeline, scratch, results);
    }

    @Override
    public void accept(Key key, Event event) {
        if (resident != null) {
            resident.accept(key, event);
            if (pipeline.upstream() != null) {
                spillIfTooLarge(resident); // any number of an upstream's rows may share one index
            }
        } else {
            if (decidesOutcomes()) {
                event.defer();
            }
            spool(key, /* isRow= */ true, event::saveInTransit);
        }
    }

    /** The outcome of a row that fans out is decided before the operator, and need not wait for it. */
    private boolean decidesOutcomes() {
        return !pipeline.fansOut();
    }

    @Override
    public void advance(long index, long newWatermark) {
        boolean moved = newWatermark != watermark;
        watermark = newWatermark;
        if (resident != null) {
            resident.advance(index, watermark);
            spillIfTooLarge(resident);
        } else if (moved) {
            record.clear().putLong(index);
            record.putLong(watermark);
            requireNonNull(advances).append(record);
        }
    }

    @Override
    public void restore(Key key, RowReader in) {
        if (resident != null) {
            resident.restore(key, in);
            spillIfTooLarge(resident);
        } else {
            spool(key, /* isRow= */ false, in::copyRest);
        }
    }

    private void spillIfTooLarge(Operator operator) {
        if (operator.weight() > 2 * scratch.laneBudget() && level < LEVELS) {
            Arrays.setAll(spools, part -> scratch.spool());
            restartAdvances();
            operator.save((key, content) -> spool(key, /* isRow= */ false, content));
            operator.release();
            resident = null;
        }
    }

    private void spool(Key key, boolean isRow, Consumer<RowWriter> content) {
        record.clear().writeBytes(key.fields());
        record.putFlag(isRow);
        content.accept(record);
        spools[(key.hashCode() >>> (level * BITS_PER_LEVEL)) & (spools.length - 1)].append(record);
    }

    private void restartAdvances() {
        if (advances != null) {
            advances.close();
        }
        advances = scratch.spool();
        spooledAt = watermark;
    }

    @Override
    public void save(StateWriter out) {
        if (resident != null) {
            resident.save(out);
            return;
        }
        forEachPart(operator -> operator.save((key, content) -> {
            out.record(key, content);
            spool(key, /* isRow= */ false, content);
        }));
        restartAdvances();
    }

    @Override
    public void end(long index, boolean finish) {
        if (resident != null) {
            resident.end(index, finish);
        } else {
            forEachPart(operator -> operator.end(index, finish));
        }
    }

    /**
     * Replays each non-empty spool through a new operator, and passes that operator to {@code then}. Only one is in
     * memory at a time. Each spool is replaced by an empty one before {@code then} is called.
     */
    private void forEachPart(Consumer<Operator> then) {
        for (int part = 0; part < spools.length; part++) {
            Scratch.Spool spool = spools[part];
            spools[part] = scratch.spool();
            Iterator<byte[]> records = spool.read();
            if (records.hasNext()) {
                Operator operator = new SpillingOperator(pipeline, scratch, results, level + 1);
                replay(records, operator);
                then.accept(operator);
                operator.release();
            }
            spool.close();
        }
    }

    private void replay(Iterator<byte[]> records, Operator operator) {
        operator.advance(0, spooledAt);
        Advances noted = new Advances(requireNonNull(advances).read());
        long lastIndex = 0;
        while (records.hasNext()) {
            RowReader in = new RowReader(records.next(), 0);
            Key key = new Key(in.readBytes());
            if (!in.takeFlag()) {
                operator.restore(key, in);
                continue;
            }
            Event event = Event.restoreInTransit(pipeline, in);
            noted.passBefore(event.index(), operator);
            operator.accept(key, event);
            // A row that fans out may come again under another key, so the rise after it is left to the recorded ones.
            // After an upstream's row, more may come at the same index.
            if (pipeline.upstream() == null) {
                operator.advance(event.index(), pipeline.fansOut() ? event.watermarkBefore() : event.watermarkAfter());
            }
            lastIndex = event.index();
            if (decidesOutcomes() && !event.isDeferred()) {
                results.traced(event);
            }
        }
        noted.passBefore(Long.MAX_VALUE, operator);
        operator.advance(lastIndex, watermark);
    }

    @Override
    public void release() {
        if (resident != null) {
            resident.release();
        } else {
            Stream.concat(Stream.of(spools), Stream.ofNullable(advances)).forEach(Scratch.Spool::close);
        }
    }

    /** Reads the recorded rises of the watermark, so that they can be interleaved with a spool's rows by index. */
    private static final class Advances {
        private final Iterator<byte[]> records;
        private byte @Nullable [] next;

        Advances(Iterator<byte[]> records) {
            this.records = records;
        }

        void passBefore(long index, Operator operator) {
            while (next != null || records.hasNext()) {
                next = next == null ? records.next() : next;
                RowReader advance = new RowReader(next, 0);
                long at = advance.takeLong();
                if (at >= index) {
                    return;
                }
                operator.advance(at, advance.takeLong());
                next = null;
            }
        }
    }
}
