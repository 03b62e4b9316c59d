package dev.tidemark.server;

import dev.tidemark.system.TemporaryFile;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * A request's body, received in full. A large one is kept in a temporary file, so that slow senders use little memory.
 */
final class Body implements AutoCloseable {
    static final int LARGEST = 8 << 20;
    private static final int LARGEST_IN_MEMORY = 64 << 10;

    private byte[] start = {};
    private @Nullable FileChannel file;

    private Body() {}

    static Body receive(Context request) {
        if (request.req().getContentLengthLong() > LARGEST) {
            throw tooLarge();
        }
        Body body = new Body();
        try {
            body.start = next(request);
            if (body.start.length == LARGEST_IN_MEMORY) {
                body.spool(request);
            }
            return body;
        } catch (RuntimeException failure) {
            body.close();
            throw failure;
        }
    }

    private static byte[] next(Context request) {
        try {
            return request.req().getInputStream().readNBytes(LARGEST_IN_MEMORY);
        } catch (IOException broken) {
            throw new HttpError(HttpError.BAD_REQUEST, "The body ended before its length. Nothing was stored.");
        }
    }

    private void spool(Context request) {
        try {
            file = TemporaryFile.open();
            OutputStream out = Channels.newOutputStream(file);
            for (byte[] part = start; part.length > 0; part = next(request)) {
                if (file.position() + part.length > LARGEST) {
                    throw tooLarge();
                }
                out.write(part);
            }
        } catch (IOException failure) {
            throw TemporaryFile.failed("the body", failure);
        }
    }

    private static HttpError tooLarge() {
        return new HttpError(HttpError.TOO_LARGE, "A body may have up to 8 MB. Send the rows in smaller batches.");
    }

    byte[] bytes() {
        try {
            return file == null
                    ? start
                    : Channels.newInputStream(file.position(0)).readAllBytes();
        } catch (IOException failure) {
            throw TemporaryFile.failed("the body", failure);
        }
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException failure) {
            throw TemporaryFile.failed("the body", failure);
        }
    }
}
