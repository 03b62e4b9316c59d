package dev.tidemark.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import java.io.Serializable;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a database is, and how to log in. Its text never shows the password. */
public final class DatabaseUrl implements Serializable {
    private static final Pattern FORM = Pattern.compile("(jdbc:)?postgres(?:ql)?:(//)?(.*)", Pattern.DOTALL);
    private static final Pattern WITHOUT_LOGIN = Pattern.compile("[^@]*|[^:@/?]*(:\\d+)?(/[^?@]*)?\\?\\w+=.*");
    private static final Pattern PLACE = Pattern.compile("([^/?]*)(?:/([^?]*))?(?:\\?(.*))?");
    private static final Pattern HOST = Pattern.compile("(?:\\[([^]]+)]|([^:\\[\\]]*))(?::(\\d*))?");

    private final String hosts;
    private final String database;
    private final Properties properties;

    private DatabaseUrl(ConnectionOptions options) {
        hosts = options.hosts();
        database = options.database();
        properties = options.forDriver();
    }

    /** Parses a libpq or JDBC URL. The {@code PG*} variables fill in what it leaves out. */
    public static DatabaseUrl parse(String url, Map<String, String> environment) {
        Matcher form = FORM.matcher(url.strip());
        if (!form.matches()) {
            throw malformed();
        }
        boolean isJdbc = form.group(1) != null;
        String rest = (form.group(2) == null ? "/" : "") + form.group(3);
        int loginEnd = WITHOUT_LOGIN.matcher(rest).matches() ? -1 : rest.lastIndexOf('@');
        Matcher place = PLACE.matcher(rest.substring(loginEnd + 1));
        if (!place.matches()) {
            throw malformed();
        }
        Map<String, String> stated = new LinkedHashMap<>();
        String[] login = rest.substring(0, Math.max(0, loginEnd)).split(":", 2);
        stated.put("user", decode(login[0]));
        stated.put("password", login.length == 2 ? decode(login[1]) : "");
        stated.put("dbname", decode(Objects.toString(place.group(2), "")));
        readHosts(place.group(1), stated);
        stated.values().removeIf(String::isEmpty);
        readOptions(Objects.toString(place.group(3), ""), isJdbc, stated);
        return new DatabaseUrl(new ConnectionOptions(stated, isJdbc, environment));
    }

    private static void readHosts(String list, Map<String, String> into) {
        StringJoiner hosts = new StringJoiner(",");
        StringJoiner ports = new StringJoiner(",");
        for (String item : list.split(",", -1)) {
            Matcher host = HOST.matcher(item);
            if (!host.matches()) {
                throw malformed();
            }
            hosts.add(decode(host.group(1) == null ? host.group(2) : host.group(1)));
            ports.add(Objects.toString(host.group(3), ""));
        }
        into.put("host", hosts.toString());
        into.put("port", ports.toString());
    }

    /**
     * Parses the query string. If an option is repeated, the last value wins. In a libpq URL, {@code ssl=true} means
     * {@code sslmode=require}.
     */
    private static void readOptions(String query, boolean isJdbc, Map<String, String> into) {
        for (String option : query.split("&", -1)) {
            String[] pair = (isJdbc ? option.replace('+', ' ') : option).split("=", 2);
            if (!isJdbc && option.equals("ssl=true")) {
                into.put("sslmode", "require");
            } else if (pair.length == 2) {
                into.put(decode(pair[0]), decode(pair[1]));
            } else if (isJdbc && option.equals("ssl")) {
                into.put("ssl", "true");
            } else if (!option.isEmpty()) {
                throw TidemarkException.input("The database URL has an option without a value"
                        + (ConnectionOptions.isKnown(option) ? ", '" + option + "'" : "")
                        + ". Write each as name=value, as in sslmode=require, and a & in a value as %26.");
            }
        }
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException barePercent) {
            return text;
        }
    }

    static TidemarkException malformed() {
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
        all.setProperty("socketFactory", WatchedSockets.class.getName());
        // A pooler may give each transaction another session, which knows no prepared statement and no earlier SET.
        all.setProperty("prepareThreshold", "0");
        all.setProperty("assumeMinServerVersion", "9.4");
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
