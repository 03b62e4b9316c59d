package dev.tidemark.engine.state;

import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;

/**
 * Compresses blocks of records. Frames may be joined end to end, and still be read. One thread may use it at a time.
 */
public final class Frames {
    private final Lz4Compressor compressor = new Lz4Compressor();

    public byte[] pack(RowWriter block) {
        byte[] packed = new byte[compressor.maxCompressedLength(block.size())];
        int length = compressor.compress(block.buffer(), 0, block.size(), packed, 0, packed.length);
        RowWriter frame = RowWriter.exact(length + 2 * Integer.BYTES);
        frame.putInt(block.size());
        frame.putInt(length);
        frame.put(packed, 0, length);
        return frame.toBytes();
    }

    /** Reads the next frame. */
    public static byte[] unpack(RowReader in) {
        byte[] block = new byte[in.takeInt()];
        byte[] packed = in.readBytes();
        new Lz4Decompressor().decompress(packed, 0, packed.length, block, 0, block.length);
        return block;
    }
}
