package dev.tidemark.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.event.Scratch;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A spool that buffers records in memory, and appends them to a temporary file in blocks of about 32 KB. The file is
 * created only when the first block is full.
 */
final class DiskSpool implements Scratch.Spool {
    private static final int BLOCK_BYTES = 1 << 15;

    private final Consumer<DiskSpool> onClose;
    private RowWriter newest = RowWriter.exact(0);
    private final List<Integer> blockSizes = new ArrayList<>();
    private @Nullable FileChannel file;

    DiskSpool(Consumer<DiskSpool> onClose) {
        this.onClose = onClose;
    }

    @Override
    public void append(RowWriter record) {
        newest.putInt(record.size());
        newest.put(record.buffer(), 0, record.size());
        if (newest.size() < BLOCK_BYTES) {
            return;
        }
        try {
            file = file == null ? DiskScratch.unnamedFile() : file;
            for (ByteBuffer block = ByteBuffer.wrap(newest.buffer(), 0, newest.size()); block.hasRemaining(); ) {
                file.write(block);
            }
        } catch (IOException failure) {
            throw DiskScratch.noRoom(failure);
        }
        blockSizes.add(newest.size());
        // A lane has dozens of spools, which must not each keep the room that one long record took.
        newest = newest.size() > 2 * BLOCK_BYTES ? RowWriter.exact(0) : newest.clear();
    }

    @Override
    public Iterator<byte[]> read() {
        return new Iterator<>() {
            private RowReader block = new RowReader(new byte[0], 0);
            private int number;
            private long position;

            @Override
            public boolean hasNext() {
                if (!block.hasMore() && number <= blockSizes.size()) {
                    byte[] bytes =
                            number < blockSizes.size() ? readBlock(position, blockSizes.get(number)) : newest.toBytes();
                    block = new RowReader(bytes, 0);
                    position += bytes.length;
                    number++;
                }
                return block.hasMore();
            }

            @Override
            public byte[] next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return block.readBytes();
            }
        };
    }

    private byte[] readBlock(long position, int size) {
        ByteBuffer block = ByteBuffer.allocate(size);
        try {
            while (block.hasRemaining()) {
                if (requireNonNull(file).read(block, position + block.position()) < 0) {
                    throw new IOException("a file was cut short");
                }
            }
            return block.array();
        } catch (IOException failure) {
            throw DiskScratch.noRoom(failure);
        }
    }

    @Override
    public void close() {
        onClose.accept(this);
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException failure) {
            throw DiskScratch.noRoom(failure);
        }
    }
}
