package dev.tidemark.run;

import dev.tidemark.engine.event.Scratch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.function.Consumer;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.StringDataType;
import org.jspecify.annotations.Nullable;

/** A sorted store in an MVStore file. Keys are held as Latin-1 strings, which sort as unsigned bytes do. */
final class DiskSortedStore implements Scratch.SortedStore {
    private static final int PAGE_BYTES = 1 << 16;
    private static final int MEGABYTE = 1 << 20;

    private final MVStore store;
    private final MVMap<String, byte[]> map;
    private final long mostUnsaved;
    private final Consumer<DiskSortedStore> onClose;

    DiskSortedStore(Path file, long budget, Consumer<DiskSortedStore> onClose) throws IOException {
        this.onClose = onClose;
        mostUnsaved = Math.max(MEGABYTE, Math.min(budget / 2, 32 * MEGABYTE));
        store = new MVStore.Builder()
                .fileName(file.toString())
                .cacheSize((int) (mostUnsaved / MEGABYTE))
                .autoCommitDisabled()
                .autoCommitBufferSize(0)
                .open();
        Files.delete(file);
        store.setRetentionTime(0);
        store.setVersionsToKeep(0);
        map = store.openMap(
                "sorted",
                new MVMap.Builder<String, byte[]>()
                        .keyType(StringDataType.INSTANCE)
                        .valueType(ByteArrayDataType.INSTANCE));
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return map.get(text(key));
    }

    @Override
    public void put(byte[] key, byte[] value) {
        map.put(text(key), value);
        saveIfDue();
    }

    @Override
    public void remove(byte[] key) {
        map.remove(text(key));
        saveIfDue();
    }

    private void saveIfDue() {
        try {
            if (store.getUnsavedMemory() > mostUnsaved) {
                store.commit();
            }
        } catch (MVStoreException failure) {
            throw DiskScratch.noRoom(failure);
        }
    }

    /**
     * Reads a page of entries at a time, each with a new cursor. A cursor cannot be kept open, because a commit may
     * overwrite the part of the file that it reads.
     */
    @Override
    public Iterator<Map.Entry<byte[], byte[]>> from(byte[] key) {
        return new Iterator<>() {
            private final Queue<Map.Entry<byte[], byte[]>> page = new ArrayDeque<>();
            private String next = text(key);

            @Override
            public boolean hasNext() {
                if (page.isEmpty()) {
                    Cursor<String, byte[]> cursor = map.cursor(next);
                    for (long bytes = 0;
                            bytes < PAGE_BYTES && cursor.hasNext();
                            bytes += next.length() + cursor.getValue().length) {
                        next = cursor.next() + '\0';
                        page.add(Map.entry(cursor.getKey().getBytes(StandardCharsets.ISO_8859_1), cursor.getValue()));
                    }
                }
                return !page.isEmpty();
            }

            @Override
            public Map.Entry<byte[], byte[]> next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return page.remove();
            }
        };
    }

    private static String text(byte[] key) {
        return new String(key, StandardCharsets.ISO_8859_1);
    }

    @Override
    public void close() {
        onClose.accept(this);
        store.closeImmediately();
    }
}
