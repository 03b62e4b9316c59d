package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DiskScratchTest {
    @Test
    void moreSmallBuffersThanAProcessMayMapAreZeroedAndApart() {
        try (DiskScratch scratch = new DiskScratch(0, 0)) {
            List<ByteBuffer> buffers = new ArrayList<>();
            for (int i = 0; i < 100_000; i++) {
                ByteBuffer buffer = scratch.allocate(8 + i % 50);
                assertThat(buffer).isEqualTo(ByteBuffer.allocate(8 + i % 50));
                buffers.add(buffer.putInt(0, i).putInt(buffer.capacity() - 4, -i));
            }

            for (int i = 0; i < buffers.size(); i++) {
                assertThat(buffers.get(i).getInt(0)).isEqualTo(i);
                assertThat(buffers.get(i).getInt(4 + i % 50)).isEqualTo(-i);
            }
        }
    }
}
