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
 * Lets an operator's state outgrow the heap. While the state fits, this only passes calls on. Once it does not, the
 * state and all later rows are dealt by key onto spools; when results are due, each spool is replayed by itself
 * against the watermarks that were noted meanwhile. Keys know nothing of each other, so the results are the same.
 */
final class SpillingOperator implements Operator {
    private static final int BITS_PER_LEVEL = 5;
    /** A spool whose state is still too large is dealt out again, once. */
    private static final int LEVELS = 2;

    private final Pipeline pipeline;
    private final Scratch scratch;
    private final Results results;
    private final int level;
    private final long budget;
    private final RowWriter record = RowWriter.exact(256);

    private @Nullable Operator resident;
    /** For each part of the keys: its state as it was at {@link #spooledAt}, and then its rows since. */
    private final Scratch.Spool[] spools = new Scratch.Spool[1 << BITS_PER_LEVEL];

    private Scratch.@Nullable Spool advances;
    private long spooledAt;
    private long watermark = Micros.BEGINNING;

    SpillingOperator(Pipeline pipeline, Scratch scratch, Results results, int level) {
        this.pipeline = pipeline;
        this.scratch = scratch;
        this.results = results;
        this.level = level;
        budget = level < LEVELS ? 2 * scratch.laneBudget() : Long.MAX_VALUE;
        resident = Operators.create(pipeline, scratch, results);
    }

    @Override
    public void accept(Key key, Event event) {
        if (resident != null) {
            resident.accept(key, event);
        } else {
            event.defer();
            spool(key, /* isRow= */ true, event::save);
        }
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
        if (operator.weight() > budget) {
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

    /** Brings one part at a time up to date, and leaves its spool empty. */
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
        while (records.hasNext()) {
            RowReader in = new RowReader(records.next(), 0);
            Key key = new Key(in.readBytes());
            if (!in.takeFlag()) {
                operator.restore(key, in);
                continue;
            }
            Event event = Event.restore(pipeline, in);
            noted.passBefore(event.index(), operator);
            operator.accept(key, event);
            operator.advance(event.index(), event.watermarkAfter());
            if (!event.isDeferred()) {
                results.traced(event);
            }
        }
        noted.passBefore(Long.MAX_VALUE, operator);
    }

    @Override
    public void release() {
        if (resident != null) {
            resident.release();
        } else {
            Stream.concat(Stream.of(spools), Stream.ofNullable(advances)).forEach(Scratch.Spool::close);
        }
    }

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
