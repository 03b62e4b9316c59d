package dev.tidemark.store;

import dev.tidemark.TidemarkException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sorts the database's errors into Tidemark's kinds, and puts them in plain words. */
public final class Failures {
    /**
     * The SQLSTATEs worth retrying: lost connections, restarts, serialization failures, deadlocks, too many clients.
     */
    private static final Pattern TRANSIENT = Pattern.compile("08.*|57P0[123]|40001|40P01|53300");
    /** The SQLSTATEs of failures that are not the statement's fault. A failure without a SQLSTATE matches too. */
    private static final Pattern SYSTEM = Pattern.compile("(08|28|3D|40|53|57|58|XX).*|");

    private Failures() {}

    /** The SQLSTATE behind a failure, or "". */
    public static String state(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLException sql && sql.getSQLState() != null) {
                return sql.getSQLState();
            }
        }
        return "";
    }

    /** Whether the same work may succeed a moment later. */
    public static boolean isTransient(Throwable failure) {
        return TRANSIENT.matcher(state(failure)).matches();
    }

    /** Whether the statement itself, or its data, is at fault. */
    public static boolean isStatementsFault(Throwable failure) {
        return !SYSTEM.matcher(state(failure)).matches();
    }

    /** What the server or the driver said, with its hint, and without our statement. */
    public static String message(Throwable failure) {
        Throwable deepest = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PSQLException sql && sql.getServerErrorMessage() != null) {
                ServerErrorMessage server = sql.getServerErrorMessage();
                return server.getMessage() + "." + (server.getHint() == null ? "" : " " + server.getHint());
            }
            deepest = cause instanceof SQLException || cause instanceof WatchedSockets.Vanished ? cause : deepest;
        }
        return Objects.toString(deepest.getMessage(), deepest.toString());
    }

    /** A failure of one of Tidemark's own statements. */
    public static TidemarkException of(Throwable failure) {
        String state = state(failure);
        String remedy = "";
        if (isTransient(failure)) {
            remedy = " Check that the server is up, and try again.";
        } else if (state.equals("53100")) {
            remedy = " Free some disk space, and try again.";
        } else if (state.equals("42501")) {
            remedy = " Connect as the role that owns the database. Other roles can use only the commands that read"
                    + " results, and only after 'tidemark grant ROLE --read'.";
        }
        return TidemarkException.system("The database failed: " + message(failure) + remedy, failure);
    }

    static TidemarkException unreachable(DatabaseUrl url, Throwable failure) {
        String state = state(failure);
        String remedy = "Check --db or TIDEMARK_DB, and that the server is up.";
        String reason = message(failure)
                .replaceFirst(" Check that the hostname.*", "")
                .replaceFirst(".*Connection is not available.*", "no connection could be made in time")
                .replaceFirst("\\.?$", ".");
        if (reason.matches("(?s).*(SSL|[Cc]hannel [Bb]inding|could not be verified).*")) {
            reason = reason.replaceAll("SSL error: |[\\w.]+Exception: ", "");
            remedy =
                    "Check the server's SSL, and the sslmode, sslrootcert and channel_binding of the URL or the PG variables.";
        } else if (state.startsWith("28") || state.equals("08004")) {
            remedy = "Check the user, and the password in the URL, PGPASSWORD or ~/.pgpass.";
        } else if (state.equals("3D000")) {
            remedy = "Create the database, or correct its name.";
        }
        return TidemarkException.system("Cannot connect to " + url + ": " + reason + " " + remedy, failure);
    }
}
