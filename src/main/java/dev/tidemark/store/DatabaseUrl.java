package dev.tidemark.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import java.io.Serializable;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a database is, and how to log in. Its text never shows the password. */
public final class DatabaseUrl implements Serializable {
    private static final Pattern FORM = Pattern.compile("(jdbc:)?postgres(?:ql)?:(//)?(.*)", Pattern.DOTALL);
    private static final Pattern WITHOUT_LOGIN = Pattern.compile("[^@]*|[^:@/]*(:\\d+)?/[^?@]*\\?\\w+=.*");
    private static final String HOST = "(?:[\\w.-]*|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
    private static final Pattern PLACE = Pattern.compile("(" + HOST + "(?:," + HOST + ")*)(?:/([^?]*))?(?:\\?(.*))?");

    private final String hosts;
    private final String database;
    private final Properties properties;

    private DatabaseUrl(String hosts, String database, Properties properties) {
        this.hosts = hosts;
        this.database = database;
        this.properties = properties;
    }

    /** Reads either form of URL. {@code PGUSER} and {@code PGPASSWORD} fill what it leaves out. */
    public static DatabaseUrl parse(String url, Map<String, String> environment) {
        Matcher form = FORM.matcher(url.strip());
        if (!form.matches()) {
            throw malformed();
        }
        String rest = (form.group(2) == null ? "/" : "") + form.group(3);
        int loginEnd = WITHOUT_LOGIN.matcher(rest).matches() ? -1 : rest.lastIndexOf('@');
        Matcher place = PLACE.matcher(rest.substring(loginEnd + 1));
        if (!place.matches()) {
            throw malformed();
        }
        Properties properties = new Properties();
        properties.setProperty("user", environment.getOrDefault("PGUSER", System.getProperty("user.name")));
        if (environment.containsKey("PGPASSWORD")) {
            properties.setProperty("password", environment.get("PGPASSWORD"));
        }
        if (loginEnd > 0) {
            String[] login = rest.substring(0, loginEnd).split(":", 2);
            for (int i = 0; i < login.length; i++) {
                properties.setProperty(i == 0 ? "user" : "password", decode(login[i]));
            }
        }
        for (String option : Objects.toString(place.group(3), "").split("&", -1)) {
            String[] pair = (form.group(1) == null ? option : option.replace('+', ' ')).split("=", 2);
            if (pair.length == 2) {
                properties.setProperty(decode(pair[0]), decode(pair[1]));
            }
        }
        String database = decode(Objects.toString(place.group(2), ""));
        return new DatabaseUrl(
                place.group(1).isEmpty() || place.group(1).startsWith(":")
                        ? "localhost" + place.group(1)
                        : place.group(1),
                database.isEmpty() ? properties.getProperty("user") : database,
                properties);
    }

    /** A text with the passwords of any URLs in it hidden. */
    public static String redact(String text) {
        return text.replaceAll("(://[^:/@\\s]*:)\\S*@", "$1***@").replaceAll("(?i)(password=)[^&\\s']+", "$1***");
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException barePercent) {
            return text;
        }
    }

    private static TidemarkException malformed() {
        return TidemarkException.input(
                "The database URL is malformed. Write postgresql://user:password@host:port/database"
                        + " or jdbc:postgresql://host:port/database?user=...");
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(database, UTF_8);
    }

    /** The login and options for the driver. */
    public Properties properties() {
        Properties all = new Properties();
        all.setProperty("ApplicationName", "tidemark");
        all.setProperty("tcpKeepAlive", "true");
        all.setProperty("loginTimeout", "20");
        all.putAll(properties);
        return all;
    }

    /** A connection outside any pool. */
    public Connection connect() {
        try {
            return requireNonNull(new org.postgresql.Driver().connect(jdbcUrl(), properties()));
        } catch (SQLException refused) {
            throw Failures.unreachable(this, refused);
        }
    }

    @Override
    public String toString() {
        return "postgresql://" + properties.getProperty("user") + "@" + hosts + "/" + database;
    }
}
