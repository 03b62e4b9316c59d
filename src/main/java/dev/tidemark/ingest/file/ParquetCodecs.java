package dev.tidemark.ingest.file;

import dev.tidemark.TidemarkException;
import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** Unpacks Parquet pages in plain Java. The library's own codecs need Hadoop, or native code in a temporary folder. */
final class ParquetCodecs implements CompressionCodecFactory {
    private static final long PAGE_BYTES = Runtime.getRuntime().maxMemory() / 4;

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
        Decompressor blocks = switch (codec) {
            case SNAPPY -> new SnappyDecompressor();
            case ZSTD -> new ZstdDecompressor();
            case LZ4_RAW -> new Lz4Decompressor();
            case GZIP, UNCOMPRESSED -> null;
            default ->
                throw TidemarkException.input(
                        "is compressed with " + codec + ". Write it with snappy, zstd, gzip or lz4_raw.");
        };
        return new BytesInputDecompressor() {
            @Override
            public BytesInput decompress(BytesInput page, int size) throws IOException {
                return codec == CompressionCodecName.UNCOMPRESSED
                        ? page
                        : BytesInput.from(unpack(blocks, page.toInputStream(), size));
            }

            @Override
            public void decompress(ByteBuffer page, int packedSize, ByteBuffer out, int size) throws IOException {
                BytesInput packed = BytesInput.from(page.slice(page.position(), packedSize));
                out.put(decompress(packed, size).toInputStream().readAllBytes());
            }

            @Override
            public void release() {}
        };
    }

    private static byte[] unpack(@Nullable Decompressor blocks, InputStream page, int size) throws IOException {
        if (size > PAGE_BYTES) {
            throw TidemarkException.input("has a page of " + (size >> 20) + " MB, and the limit is a quarter of the"
                    + " heap. Write smaller pages, or give Java more, as in JAVA_OPTS=-Xmx4g.");
        }
        byte[] plain = new byte[size];
        int length = 0;
        if (blocks == null) {
            try (InputStream gzip = new GZIPInputStream(page)) {
                length = gzip.readNBytes(plain, 0, size);
            }
        } else if (size > 0) {
            byte[] packed = page.readAllBytes();
            length = blocks.decompress(packed, 0, packed.length, plain, 0, size);
        }
        if (length != size) {
            throw new IOException("a page is shorter than it says");
        }
        return plain;
    }

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
        throw new UnsupportedOperationException("Parquet is only read");
    }

    @Override
    public void release() {}
}
