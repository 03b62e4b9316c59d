package dev.tidemark.store.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.UnixSystem;
import dev.tidemark.TidemarkException;
import dev.tidemark.system.Build;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Runs the server's programs in its folder. They refuse to run as root, so root runs them as someone else. */
final class Programs {
    private static final String NOBODY = "65534";
    private static final Pattern WRAPPER = Pattern.compile("\\S*\\b(unshare|setpriv) |\\S*sh -c exec \"");

    private final Path folder;
    private final Path installation;
    private final List<String> prefix;

    Programs(Path folder) throws IOException {
        this.folder = folder;
        installation = installationIn(folder);
        if (!Files.exists(installation)) {
            Binaries.unpack(installation);
        }
        prefix = new UnixSystem().getUid() == 0 ? disguise() : List.of();
    }

    private static Path installationIn(Path folder) {
        return folder.resolve("programs-" + Build.postgresVersion());
    }

    /** Whether any process is one of this folder's programs, or is a wrapper that is about to become one. */
    static boolean areAtWork(Path folder) {
        String programs = installationIn(folder).resolve("bin") + "/";
        return ProcessHandle.allProcesses()
                .flatMap(process -> process.info().commandLine().stream())
                .anyMatch(line -> line.startsWith(programs)
                        || (line.contains(programs) && WRAPPER.matcher(line).lookingAt()));
    }

    /**
     * Returns the command prefix with which root runs a program as another user. A user namespace is preferred, because
     * no file has to change owner. Where that is forbidden, as in many containers, a folder of root's is given to the
     * user {@code nobody}. A folder that another user owns is run as that user.
     */
    private List<String> disguise() throws IOException {
        int owner = (Integer) Files.getAttribute(folder, "unix:uid");
        List<String> namespace = List.of("unshare", "--user");
        if (owner == 0 && works(namespace)) {
            return namespace;
        }
        String user = owner == 0 ? NOBODY : Integer.toString(owner);
        for (Path path : Folders.deepestFirst(owner == 0 ? folder : installation)) {
            Files.setAttribute(path, "unix:uid", Integer.parseInt(user), LinkOption.NOFOLLOW_LINKS);
        }
        List<String> other = List.of("setpriv", "--reuid=" + user, "--regid=" + NOBODY, "--clear-groups");
        if (!works(other)) {
            throw TidemarkException.system("PostgreSQL cannot run as root, and no other user can be made to run it in "
                    + folder + ". Set TIDEMARK_HOME to a folder that other users can reach, such as /var/lib/tidemark,"
                    + " or run as an ordinary user.");
        }
        return other;
    }

    private boolean works(List<String> wrapper) {
        try {
            execute(wrapper, "", "postgres", "--version");
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    /** Runs a program with this on its standard input, and fails with what it printed. */
    void run(String input, String program, String... arguments) throws IOException {
        execute(prefix, input, program, arguments);
    }

    private void execute(List<String> wrapper, String input, String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(installation.resolve("bin").resolve(program).toString());
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("PG") || name.startsWith("TIDEMARK"));
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(program + " said: " + output.strip().replace('\n', ' '));
        }
    }
}
