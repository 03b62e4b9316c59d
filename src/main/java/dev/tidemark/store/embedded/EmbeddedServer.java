package dev.tidemark.store.embedded;

import static java.util.Objects.requireNonNull;

import dev.tidemark.system.Pause;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** The files and process of one embedded server. Its {@link ServerLease} lets in only one caller at a time. */
final class EmbeddedServer {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int POLLS_WHILE_RECOVERING = 6000;
    private static final int POLLS_FOR_ORPHANS = 600;
    private static final int START_ATTEMPTS = 20;
    private static final String SETTINGS = """

            # Tidemark's choices. The address, the port and fsync are set at each start.
            timezone = 'UTC'
            shared_buffers = 512MB
            work_mem = 64MB
            max_wal_size = 4GB
            random_page_cost = 1.5
            log_checkpoints = off
            """;

    private static final String FORGETFUL =
            " -c fsync=off -c full_page_writes=off -c wal_level=minimal -c max_wal_senders=0 -c max_wal_size=256MB -c autovacuum=off";

    private final Path folder;
    private final Path data;
    private final boolean isDurable;

    /** One that is not durable never waits for the disk, and does not survive a crash. */
    EmbeddedServer(Path folder, boolean isDurable) {
        this.isDurable = isDurable;
        this.folder = folder;
        this.data = folder.resolve("data");
    }

    boolean exists() {
        return Files.exists(data);
    }

    /** Makes the data folder, which appears whole or not at all. */
    void create() throws IOException {
        awaitOrphans();
        byte[] secret = new byte[18];
        new SecureRandom().nextBytes(secret);
        Folders.writePrivate(folder.resolve("password"), HexFormat.of().formatHex(secret));
        Folders.writePrivate(folder.resolve("port"), Integer.toString(freePort(0)));
        for (File abandoned : requireNonNull(folder.toFile().listFiles((in, name) -> name.startsWith("creating-")))) {
            Folders.delete(abandoned.toPath());
        }
        String draft = "creating-" + ProcessHandle.current().pid();
        Programs programs = new Programs(folder);
        programs.run(
                "",
                "initdb",
                "--pgdata=" + draft,
                "--username=tidemark",
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--no-locale",
                isDurable ? "--data-checksums" : "--no-sync");
        if (isDurable) {
            programs.run("create database tidemark", "postgres", "--single", "-D", draft, "postgres");
        }
        Files.writeString(folder.resolve(draft).resolve("postgresql.conf"), SETTINGS, StandardOpenOption.APPEND);
        Files.move(folder.resolve(draft), data, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The URL, with the password. The port is kept from one start to the next unless something else takes it. */
    String url() throws IOException {
        return "postgresql://tidemark:"
                + Files.readString(folder.resolve("password")).strip() + "@127.0.0.1:" + port() + "/tidemark";
    }

    private int port() throws IOException {
        return Integer.parseInt(Files.readString(folder.resolve("port")).strip());
    }

    /** Whether it is running, once any start or stop that a killed command left under way has ended. */
    boolean isRunning() throws IOException {
        for (int poll = 0; poll < POLLS_WHILE_RECOVERING; poll++) {
            List<String> lines;
            try {
                lines = Files.readAllLines(data.resolve("postmaster.pid"), StandardCharsets.ISO_8859_1);
            } catch (NoSuchFileException stopped) {
                return false;
            }
            if (lines.isEmpty() || !isOurs(lines.get(0))) {
                return false;
            }
            if (lines.get(lines.size() - 1).startsWith("ready")) {
                return true;
            }
            Pause.of(POLL);
        }
        throw new IOException("it has been starting or stopping for ten minutes");
    }

    /**
     * Whether the process id in {@code postmaster.pid} belongs to this server. It could be a zombie, an id that has
     * been reused, or the server of a folder that this one was copied from.
     */
    private boolean isOurs(String processId) throws IOException {
        Optional<ProcessHandle> process =
                processId.matches("\\d{1,9}") ? ProcessHandle.of(Long.parseLong(processId)) : Optional.empty();
        if (process.isEmpty()) {
            return false;
        }
        Path workingFolder = Path.of("/proc", processId, "cwd");
        if (Files.exists(workingFolder)) {
            return Files.isSameFile(workingFolder, data);
        }
        return process.get().info().command().orElse("").endsWith("postgres");
    }

    /** Waits for any program that a killed command left running, such as {@code initdb} or {@code pg_ctl}. */
    private void awaitOrphans() throws IOException {
        for (int poll = 0; poll < POLLS_FOR_ORPHANS && !isRunning() && Programs.areAtWork(folder); poll++) {
            Pause.of(POLL);
        }
    }

    void ensureRunning() throws IOException {
        awaitOrphans();
        for (int attempt = 1; !isRunning(); attempt++) {
            try {
                start();
                return;
            } catch (IOException refused) {
                // The children of a killed server keep the next one out until they notice that it is gone.
                if (attempt == START_ATTEMPTS) {
                    throw refused;
                }
                Pause.of(POLL);
            }
        }
    }

    private void start() throws IOException {
        Files.deleteIfExists(data.resolve("postmaster.pid"));
        int port = freePort(port());
        if (port != port()) {
            Folders.writePrivate(folder.resolve("port"), Integer.toString(port));
        }
        String options = "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c port=" + port
                + (isDurable ? " -c fsync=on" : FORGETFUL);
        new Programs(folder).run("", "pg_ctl", "start", "-D", "data", "-l", "server.log", "-t", "600", "-o", options);
    }

    void stop() throws IOException {
        if (isRunning()) {
            new Programs(folder)
                    .run("", "pg_ctl", "stop", "-D", "data", "-m", isDurable ? "fast" : "immediate", "-t", "600");
        }
    }

    private static int freePort(int wanted) throws IOException {
        try (ServerSocket socket = new ServerSocket(wanted, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
            return socket.getLocalPort();
        } catch (IOException taken) {
            if (wanted == 0) {
                throw taken;
            }
            return freePort(0);
        }
    }
}
