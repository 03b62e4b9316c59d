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
import java.util.concurrent.CopyOnWriteArrayList;

/** Scratch room that moves to temporary files when the heap's share is used up. The files have no names, so none is left behind. */
public final class DiskScratch implements Scratch, AutoCloseable {
    private final long laneBudget;
    private final List<DiskShelf> shelves = new CopyOnWriteArrayList<>();
    private long heapLeft;

    /** Gives a quarter of the heap to remembered keys and dimensions, and an eighth to windows that are seldom touched. */
    public DiskScratch(int lanes) {
        this(Runtime.getRuntime().maxMemory() / 4, Runtime.getRuntime().maxMemory() / 8 / lanes);
    }

    public DiskScratch(long heapBytes, long laneBudget) {
        this.heapLeft = heapBytes;
        this.laneBudget = laneBudget;
    }

    @Override
    public synchronized ByteBuffer allocate(int bytes) {
        if (bytes <= heapLeft) {
            heapLeft -= bytes;
            return ByteBuffer.allocate(bytes);
        }
        try (FileChannel file = FileChannel.open(
                temporaryFile(),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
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
        heapLeft += buffer.isDirect() ? 0 : buffer.capacity();
    }

    @Override
    public Shelf shelf() {
        try {
            DiskShelf shelf = new DiskShelf(temporaryFile(), laneBudget);
            shelves.add(shelf);
            return shelf;
        } catch (IOException failure) {
            throw noRoom(failure);
        }
    }

    @Override
    public long laneBudget() {
        return laneBudget;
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
    public void close() {
        shelves.forEach(DiskShelf::close);
    }
}
