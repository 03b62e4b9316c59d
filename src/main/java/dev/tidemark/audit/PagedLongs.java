package dev.tidemark.audit;

import dev.tidemark.engine.event.Scratch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** A list of numbers in a replay's scratch space, which moves to temporary files when it is large. */
final class PagedLongs {
    private static final int PER_PAGE = 1 << 17;

    private final Scratch scratch;
    private final List<ByteBuffer> pages = new ArrayList<>();
    private long size;

    PagedLongs(Scratch scratch) {
        this.scratch = scratch;
    }

    void add(long value) {
        if (size % PER_PAGE == 0) {
            pages.add(scratch.allocate(PER_PAGE * Long.BYTES));
        }
        page(size).putLong(offset(size), value);
        size++;
    }

    long get(long index) {
        return page(index).getLong(offset(index));
    }

    LongStream stream() {
        return LongStream.range(0, size).map(this::get);
    }

    private ByteBuffer page(long index) {
        return pages.get((int) (index / PER_PAGE));
    }

    private static int offset(long index) {
        return (int) (index % PER_PAGE) * Long.BYTES;
    }
}
