package dev.tidemark.run;

import dev.tidemark.TidemarkException;
import dev.tidemark.engine.event.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Temporary storage that uses the heap up to a budget, and temporary files beyond it. The files are unlinked as soon as
 * they are opened, so a crash leaves none behind.
 */
public final class DiskScratch implements Scratch, AutoCloseable {
    private static final int REGION_BYTES = 1 << 20;

    private final HeapBudget budget;
    private final int lanes;
    private final List<DiskSortedStore> sortedStores = new CopyOnWriteArrayList<>();
    private final Set<DiskSpool> spools = ConcurrentHashMap.newKeySet();
    private long heapTaken;

    /**
     * What is left of the last mapped region. Small buffers share regions, because a mapping lasts until the collector
     * finds it, and Linux allows a process only 65,530 of them.
     */
    private ByteBuffer region = ByteBuffer.allocate(0);

    /** Shares the budget of the process with any other replay in it, until it is closed. */
    public DiskScratch(int lanes) {
        this(HeapBudget.OF_PROCESS, lanes);
    }

    /** Has a budget of its own: {@code heapBytes} for buffers, and {@code laneBudget} for each lane. */
    public DiskScratch(long heapBytes, long laneBudget) {
        this(new HeapBudget(heapBytes, laneBudget), 1);
    }

    private DiskScratch(HeapBudget budget, int lanes) {
        this.budget = budget;
        this.lanes = lanes;
        budget.addLanes(lanes);
    }

    @Override
    public synchronized ByteBuffer allocate(int bytes) {
        if (budget.take(bytes)) {
            heapTaken += bytes;
            return ByteBuffer.allocate(bytes);
        }
        if (bytes > REGION_BYTES / 4) {
            return map(bytes);
        }
        if (region.remaining() < bytes) {
            region = map(REGION_BYTES);
        }
        ByteBuffer part = region.slice(region.position(), bytes);
        region.position(region.position() + bytes);
        return part;
    }

    private static ByteBuffer map(int bytes) {
        try (FileChannel file = unnamedFile()) {
            // Zeros are written so that a full disk fails here, and not as a fault in mapped memory.
            ByteBuffer zeros = ByteBuffer.allocate(1 << 16);
            while (file.position() < bytes) {
                file.write(zeros.clear());
            }
            return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
        } catch (IOException failure) {
            throw noRoom(failure);
        }
    }

    @Override
    public synchronized void release(ByteBuffer buffer) {
        long bytes = buffer.isDirect() ? 0 : buffer.capacity();
        heapTaken -= bytes;
        budget.giveBack(bytes);
    }

    @Override
    public SortedStore sortedStore() {
        try {
            DiskSortedStore sortedStore = new DiskSortedStore(temporaryFile(), laneBudget(), sortedStores::remove);
            sortedStores.add(sortedStore);
            return sortedStore;
        } catch (IOException failure) {
            throw noRoom(failure);
        }
    }

    @Override
    public Spool spool() {
        DiskSpool spool = new DiskSpool(spools::remove);
        spools.add(spool);
        return spool;
    }

    @Override
    public long laneBudget() {
        return budget.laneBytes();
    }

    static FileChannel unnamedFile() throws IOException {
        return FileChannel.open(
                temporaryFile(), StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
    }

    private static Path temporaryFile() throws IOException {
        return Files.createTempFile("tidemark-", ".scratch");
    }

    static TidemarkException noRoom(Exception failure) {
        return TidemarkException.system(
                "Cannot keep the run's state in " + System.getProperty("java.io.tmpdir") + " (" + failure.getMessage()
                        + "). Free some space there, or name another folder with JAVA_OPTS=-Djava.io.tmpdir=...",
                failure);
    }

    @Override
    public synchronized void close() {
        budget.addLanes(-lanes);
        budget.giveBack(heapTaken);
        heapTaken = 0;
        sortedStores.forEach(DiskSortedStore::close);
        spools.forEach(DiskSpool::close);
    }
}
