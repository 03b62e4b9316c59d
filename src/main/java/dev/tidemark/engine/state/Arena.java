package dev.tidemark.engine.state;

import dev.tidemark.engine.event.Scratch;
import dev.tidemark.row.RowWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Append-only storage for byte records, in pages that may be off the heap. An address has the page number, from 1, in
 * its high 32 bits, and the offset in that page in its low 32 bits.
 */
public final class Arena {
    /** The address of no record. */
    public static final long NOWHERE = 0;

    private static final int CACHE_LINE = 64;
    private static final int FIRST_PAGE = 1 << 14;
    private static final int LARGEST_PAGE = 1 << 24;

    private final Scratch scratch;
    private final List<ByteBuffer> pages = new ArrayList<>();
    private int used;

    /** Keeps the compiler from dropping the reads of {@link #warm}. */
    @SuppressWarnings("UnusedVariable")
    private int warmed;

    Arena(Scratch scratch) {
        this.scratch = scratch;
    }

    /** Stores what a writer holds, and gives its address. */
    long add(RowWriter record) {
        int capacity = pages.isEmpty() ? 0 : pages.get(pages.size() - 1).capacity();
        if (record.size() > capacity - used) {
            int grown = Math.max(FIRST_PAGE, 2 * Math.min(capacity, LARGEST_PAGE / 2));
            pages.add(scratch.allocate(Math.max(grown, record.size())));
            used = 0;
        }
        pages.get(pages.size() - 1).put(used, record.buffer(), 0, record.size());
        used += record.size();
        return ((long) pages.size() << Integer.SIZE) + used - record.size();
    }

    public int intAt(long address) {
        return page(address).getInt((int) address);
    }

    public long longAt(long address) {
        return page(address).getLong((int) address);
    }

    /** Reads what {@link RowWriter#writeBytes} wrote. */
    public byte[] bytesAt(long address) {
        byte[] bytes = new byte[intAt(address)];
        page(address).get((int) address + Integer.BYTES, bytes);
        return bytes;
    }

    /** Whether {@link #bytesAt} would give these bytes. */
    boolean holds(long address, byte[] bytes) {
        ByteBuffer page = page(address);
        int from = (int) address + Integer.BYTES;
        return page.getInt((int) address) == bytes.length
                && (page.hasArray()
                        ? Arrays.equals(
                                page.array(),
                                page.arrayOffset() + from,
                                page.arrayOffset() + from + bytes.length,
                                bytes,
                                0,
                                bytes.length)
                        : Arrays.equals(bytesAt(address), bytes));
    }

    /**
     * Prefetches the first bytes of some records into the CPU cache. A lookup spends most of its time waiting for
     * memory. In a loop that only reads, the CPU can wait for several cache misses at once.
     */
    public void warm(long[] addresses, int bytes) {
        int sum = 0;
        for (long address : addresses) {
            if (address != NOWHERE) {
                ByteBuffer page = page(address);
                for (int offset = 0; offset < bytes; offset += CACHE_LINE) {
                    sum += page.get(Math.min((int) address + offset, page.capacity() - 1));
                }
            }
        }
        warmed = sum;
    }

    private ByteBuffer page(long address) {
        return pages.get((int) (address >>> Integer.SIZE) - 1);
    }

    void release() {
        pages.forEach(scratch::release);
        pages.clear();
    }
}
