package dev.tidemark.store;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.NoRouteToHostException;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import javax.net.SocketFactory;
import jdk.net.ExtendedSocketOptions;
import org.slf4j.LoggerFactory;

/**
 * A socket factory for the JDBC driver, whose sockets fail when their server has vanished. A read timeout cannot detect
 * that, because a statement may legitimately take hours. Instead, when a socket has waited for a while, a watchdog
 * opens a second connection to see whether the server still answers.
 */
public final class WatchedSockets extends SocketFactory {
    /** A request for GSS encryption, which a server or a pooler answers with one byte before any login. */
    private static final byte[] GREETING = {0, 0, 0, 8, 0x04, (byte) 0xD2, 0x16, 0x30};

    private static final String UNCONNECTED = "the driver connects its sockets itself";

    private static final Set<Watched> OPEN = ConcurrentHashMap.newKeySet();

    static {
        new Timer("tidemark-watch", true)
                .schedule(
                        new TimerTask() {
                            @Override
                            public void run() {
                                watch();
                            }
                        },
                        0,
                        TimeUnit.SECONDS.toMillis(1));
    }

    private final Properties options;

    /** The driver calls this with the connection's options. */
    public WatchedSockets(Properties options) {
        this.options = options;
    }

    private int option(String name, int usual) {
        int value = Integer.parseInt(options.getProperty(name, "0"));
        return value > 0 ? value : usual;
    }

    /**
     * Creates a socket with TCP keepalives, which detect a lost connection even if the server's address still answers,
     * as after a failover.
     */
    @Override
    public Socket createSocket() throws IOException {
        Socket socket = new Watched(option("tcp_user_timeout", 30_000));
        if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, option("keepalives_idle", 15));
            socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, option("keepalives_interval", 5));
            socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, option("keepalives_count", 3));
        }
        return socket;
    }

    /**
     * Probes each server for which a socket has waited too long. If it does not answer, all its sockets are closed,
     * even idle ones, so that they do not each have to time out.
     */
    private static void watch() {
        OPEN.stream()
                .collect(Collectors.groupingBy(Socket::getRemoteSocketAddress))
                .forEach((server, sockets) -> {
                    Optional<Watched> overdue =
                            sockets.stream().filter(Watched::isOverdue).findFirst();
                    if (overdue.isPresent() && answers(server, overdue.get().patienceMillis * 2 / 3)) {
                        sockets.forEach(Watched::reassure);
                    } else if (overdue.filter(Watched::isOverdue).isPresent()) {
                        sockets.forEach(Watched::abandon);
                    }
                });
    }

    /**
     * Whether the server's machine responds. A refused connection counts as a response: the machine is up, and would
     * have reset any connection that it had lost.
     */
    private static boolean answers(SocketAddress server, int millis) {
        try (Socket probe = new Socket()) {
            probe.connect(server, millis);
            probe.setSoTimeout(millis);
            probe.getOutputStream().write(GREETING);
            probe.getInputStream().read();
            return true;
        } catch (IOException failure) {
            return !(failure instanceof SocketTimeoutException || failure instanceof NoRouteToHostException);
        }
    }

    private interface Transfer {
        int run() throws IOException;
    }

    private static final class Watched extends Socket {
        private final int patienceMillis;
        private volatile long lastSign;
        private volatile boolean waiting;
        private volatile boolean abandoned;

        Watched(int patienceMillis) {
            this.patienceMillis = patienceMillis;
        }

        boolean isOverdue() {
            return waiting && System.nanoTime() - lastSign > TimeUnit.MILLISECONDS.toNanos(patienceMillis / 3);
        }

        void reassure() {
            lastSign = System.nanoTime();
        }

        void abandon() {
            abandoned = true;
            try {
                close();
            } catch (IOException closed) {
                LoggerFactory.getLogger(WatchedSockets.class).debug("The socket was lost already", closed);
            }
        }

        private int await(Transfer transfer) throws IOException {
            reassure();
            waiting = true;
            try {
                return transfer.run();
            } catch (IOException failure) {
                throw abandoned ? new Vanished(failure) : failure;
            } finally {
                waiting = false;
            }
        }

        @Override
        public void connect(SocketAddress server, int timeout) throws IOException {
            super.connect(server, timeout);
            OPEN.add(this);
        }

        @Override
        public synchronized void close() throws IOException {
            OPEN.remove(this);
            super.close();
        }

        @Override
        public InputStream getInputStream() throws IOException {
            return new FilterInputStream(super.getInputStream()) {
                @Override
                public int read() throws IOException {
                    return await(in::read);
                }

                @Override
                public int read(byte[] into, int offset, int length) throws IOException {
                    return await(() -> in.read(into, offset, length));
                }
            };
        }

        @Override
        public OutputStream getOutputStream() throws IOException {
            return new FilterOutputStream(super.getOutputStream()) {
                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    await(() -> {
                        out.write(bytes, offset, length);
                        return length;
                    });
                }
            };
        }
    }

    /** What a read or a write fails with when its server no longer answers. */
    static final class Vanished extends IOException {
        Vanished(IOException cause) {
            super("the server has stopped answering.", cause);
        }
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException(UNCONNECTED);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException(UNCONNECTED);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException(UNCONNECTED);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException(UNCONNECTED);
    }
}
