package dev.tidemark.row;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Constants of PostgreSQL's binary COPY format, shared by the reader and the writer. */
final class CopyFormat {
    static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    static final int NULL_LENGTH = -1;
    static final byte JSONB_VERSION = 1;
    /** PostgreSQL counts from 2000-01-01. */
    static final int EPOCH_DAY = 10_957;

    static final long EPOCH_MICROS = EPOCH_DAY * Micros.DAY;

    private CopyFormat() {}

    /** The type's PostgreSQL OID, which an array's header uses to name its element type. */
    static int oid(Type type) {
        return switch (type) {
            case TEXT -> 25;
            case INTEGER -> 20;
            case DECIMAL -> 1700;
            case BOOLEAN -> 16;
            case TIMESTAMP -> 1184;
            case DATE -> 1082;
            case JSON -> 3802;
        };
    }
}
