package dev.tidemark.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Stands between the product and its server, on loopback, and spoils the reply to one write or commit. */
public final class FaultyProxy implements AutoCloseable {
    public enum Fault {
        /** The connection ends. After a commit, the work is done and its reply is lost. */
        LOST_CONNECTION,
        /** The reply becomes the error of a full disk, and the connection ends. */
        FULL_DISK
    }

    private static final Pattern WRITE = Pattern.compile("(INSERT 0|UPDATE|DELETE) [1-9].*|COPY.*", Pattern.DOTALL);

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final URI server;
    private final AtomicInteger untilFault = new AtomicInteger();
    private volatile boolean frozen;
    private volatile boolean countsFewer;
    private volatile Fault fault = Fault.LOST_CONNECTION;

    public FaultyProxy(String url) throws IOException {
        server = URI.create(url);
        background(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket upstream = new Socket(server.getHost(), server.getPort());
                client.setTcpNoDelay(true);
                upstream.setTcpNoDelay(true);
                background(() -> {
                    try (upstream) {
                        client.getInputStream().transferTo(upstream.getOutputStream());
                    }
                });
                background(() -> relay(upstream, client));
            }
        });
    }

    public String url() {
        return "postgresql://" + server.getUserInfo() + "@127.0.0.1:" + listener.getLocalPort() + server.getPath()
                + "?sslmode=disable";
    }

    /** Spoils the so-manyth write, or commit of a write, from now. */
    public void arm(Fault kind, int position) {
        fault = kind;
        untilFault.set(position);
    }

    /** From now on a batch of statements counts as one write, and a COPY that only reads as none. */
    public void countFewer() {
        countsFewer = true;
    }

    /** From now on no reply gets through, on any connection, and none is closed. */
    public void freeze() {
        frozen = true;
    }

    /** Says whether the fault happened, and makes sure that it does not later. */
    public boolean disarm() {
        return untilFault.getAndSet(0) <= 0;
    }

    private void relay(Socket upstream, Socket client) throws IOException {
        try (upstream;
                client) {
            DataInputStream in = new DataInputStream(new BufferedInputStream(upstream.getInputStream()));
            OutputStream out = new BufferedOutputStream(client.getOutputStream());
            boolean wrote = false;
            boolean isSpared = false;
            for (int type = in.read(); type >= 0; type = in.read()) {
                Processes.await("the proxy is closed", () -> !frozen || listener.isClosed());
                byte[] body = in.readNBytes(in.readInt() - Integer.BYTES);
                String tag = type == 'C' ? new String(body, UTF_8) : "";
                isSpared = countsFewer && (type == 'H' || (isSpared && type != 'Z'));
                boolean counts = (WRITE.matcher(tag).matches() && !isSpared) || (wrote && tag.startsWith("COMMIT"));
                isSpared |= counts;
                wrote = (wrote || counts) && !tag.startsWith("COMMIT");
                if (counts && untilFault.decrementAndGet() == 0) {
                    if (fault == Fault.FULL_DISK) {
                        send(out, 'E', "SERROR\0C53100\0Mno space left on device\0\0".getBytes(UTF_8));
                        send(out, 'Z', new byte[] {'E'});
                    }
                    out.flush();
                    return;
                }
                send(out, type, body);
                if (in.available() == 0) {
                    out.flush();
                }
            }
        }
    }

    private static void send(OutputStream out, int type, byte[] body) throws IOException {
        out.write(ByteBuffer.allocate(1 + Integer.BYTES)
                .put((byte) type)
                .putInt(Integer.BYTES + body.length)
                .array());
        out.write(body);
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void background(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException ended) {
                LoggerFactory.getLogger(FaultyProxy.class).debug("A side has hung up", ended);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
