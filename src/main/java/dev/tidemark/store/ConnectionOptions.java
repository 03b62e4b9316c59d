package dev.tidemark.store;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import org.postgresql.PGProperty;

/**
 * Translates libpq's URL options and {@code PG*} variables into properties of the JDBC driver. The driver silently
 * ignores what it does not know, so an option that it cannot honour is refused here.
 */
final class ConnectionOptions {
    private static final String ANY = "(?s).*";
    private static final String NUMBER = "-?\\d{1,9}";
    private static final String NONE = "";

    /**
     * One of libpq's options.
     *
     * @param property the driver's name for it; empty if the option is only validated, or is handled separately below
     * @param honoured a regular expression for the values that Tidemark supports
     */
    private record Option(String name, String variable, String property, String honoured) {}

    private static final List<Option> OPTIONS = List.of(
            new Option("host", "PGHOST", NONE, "[\\w.:,-]*"),
            new Option("hostaddr", "PGHOSTADDR", NONE, "[\\p{XDigit}.:,]*"),
            new Option("port", "PGPORT", NONE, "\\d{0,5}(,\\d{0,5})*"),
            new Option("dbname", "PGDATABASE", NONE, ANY),
            new Option("user", "PGUSER", "user", ANY),
            new Option("password", "PGPASSWORD", "password", ANY),
            new Option("options", "PGOPTIONS", "options", ANY),
            new Option("fallback_application_name", NONE, "ApplicationName", ANY),
            new Option("application_name", "PGAPPNAME", "ApplicationName", ANY),
            new Option("connect_timeout", "PGCONNECT_TIMEOUT", NONE, NUMBER),
            new Option("keepalives", NONE, NONE, NUMBER),
            new Option("keepalives_idle", NONE, "keepalives_idle", NUMBER),
            new Option("keepalives_interval", NONE, "keepalives_interval", NUMBER),
            new Option("keepalives_count", NONE, "keepalives_count", NUMBER),
            new Option("tcp_user_timeout", NONE, "tcp_user_timeout", NUMBER),
            new Option(
                    "target_session_attrs",
                    "PGTARGETSESSIONATTRS",
                    NONE,
                    "any|read-write|read-only|primary|standby|prefer-standby"),
            new Option("load_balance_hosts", "PGLOADBALANCEHOSTS", NONE, "disable|random"),
            new Option("sslmode", "PGSSLMODE", "sslmode", "disable|allow|prefer|require|verify-ca|verify-full"),
            new Option("requiressl", "PGREQUIRESSL", NONE, "0|1"),
            new Option("sslnegotiation", "PGSSLNEGOTIATION", "sslNegotiation", "postgres|direct"),
            new Option("sslrootcert", "PGSSLROOTCERT", "sslrootcert", ANY),
            new Option("sslcert", "PGSSLCERT", "sslcert", ANY),
            new Option("sslkey", "PGSSLKEY", "sslkey", ANY),
            new Option("sslpassword", NONE, "sslpassword", ANY),
            new Option("channel_binding", "PGCHANNELBINDING", "channelBinding", "disable|prefer|require"),
            new Option("require_auth", "PGREQUIREAUTH", "requireAuth", ANY),
            new Option("gssencmode", "PGGSSENCMODE", "gssEncMode", "disable|prefer|require"),
            new Option("krbsrvname", "PGKRBSRVNAME", "kerberosServerName", ANY),
            new Option("gsslib", "PGGSSLIB", "gsslib", "auto|gssapi|sspi"),
            // Accepted and ignored: the connection is always TCP, and the driver chooses its own encoding.
            new Option("client_encoding", "PGCLIENTENCODING", NONE, ANY),
            new Option("requirepeer", "PGREQUIREPEER", NONE, ANY),
            new Option("sslcompression", "PGSSLCOMPRESSION", NONE, ANY),
            // Only the values that match the driver's fixed behaviour are accepted.
            new Option("sslsni", "PGSSLSNI", NONE, "1"),
            new Option("sslcertmode", "PGSSLCERTMODE", NONE, "allow"),
            new Option("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", NONE, "TLSv1(\\.[12])?"),
            new Option("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", NONE, "TLSv1\\.3"),
            new Option("min_protocol_version", "PGMINPROTOCOLVERSION", NONE, "3\\.0"),
            new Option("max_protocol_version", "PGMAXPROTOCOLVERSION", NONE, "3\\.[02]|latest"),
            new Option("gssdelegation", "PGGSSDELEGATION", NONE, "0"),
            // These are refused, because the driver has no equivalent. It does read PGPASSFILE itself.
            new Option("passfile", NONE, NONE, NONE),
            new Option("service", "PGSERVICE", NONE, NONE),
            new Option("sslcrl", "PGSSLCRL", NONE, NONE),
            new Option("sslcrldir", "PGSSLCRLDIR", NONE, NONE),
            new Option("replication", NONE, NONE, NONE));

    /** The options that locate the database. For a JDBC URL, these are not taken from the environment. */
    private static final Set<String> PLACE = Set.of("host", "hostaddr", "port", "dbname", "service");

    private final Map<String, String> values = new HashMap<>();
    private final Properties driver = new Properties();

    /** Takes what a URL states, under libpq's names or the driver's. */
    ConnectionOptions(Map<String, String> stated, boolean isJdbc, Map<String, String> environment) {
        for (Option option : OPTIONS) {
            if (stated.containsKey(option.name())) {
                take(option, stated.get(option.name()), "The database URL's " + option.name());
            } else if (!(isJdbc && PLACE.contains(option.name()))) {
                take(option, environment.getOrDefault(option.variable(), ""), option.variable());
            }
        }
        driver.putIfAbsent("user", System.getProperty("user.name"));
        chooseServer();
        if (isJdbc && "true".equals(stated.get("ssl")) && !stated.containsKey("sslmode")) {
            driver.setProperty("sslmode", "verify-full");
        } else {
            chooseEncryption(isJdbc, environment);
        }
        stated.forEach((name, value) -> {
            if (!isJdbc && !isKnown(name)) {
                throw TidemarkException.input("The database URL has the unknown option " + Words.quote(name) + ". "
                        + Words.suggest(name, OPTIONS.stream().map(Option::name).toList()));
            }
            if (!isLibpqs(name)) {
                driver.setProperty(name, value);
            }
        });
    }

    static boolean isKnown(String name) {
        return isLibpqs(name) || PGProperty.forName(name) != null;
    }

    private static boolean isLibpqs(String name) {
        return OPTIONS.stream().anyMatch(option -> option.name().equals(name));
    }

    private void take(Option option, String value, String source) {
        if (value.isEmpty()) {
            return;
        }
        if (!value.matches(option.honoured())) {
            String remedy = option.honoured().matches("[a-z|-]+")
                    ? "Use one of " + option.honoured().replace("|", ", ") + "."
                    : option.name().equals("host")
                            ? "Tidemark connects over TCP, and not to a socket's folder: name a host, such as localhost."
                            : "Correct it, or leave it out.";
            throw TidemarkException.input(
                    source + " is " + Words.quote(value) + ", which Tidemark cannot honour. " + remedy);
        }
        values.put(option.name(), value);
        if (!option.property().isEmpty()) {
            driver.setProperty(option.property(), value);
        }
    }

    private void chooseServer() {
        switch (values.getOrDefault("target_session_attrs", "any")) {
            case "read-write", "primary" -> driver.setProperty("targetServerType", "primary");
            case "read-only", "standby" -> driver.setProperty("targetServerType", "secondary");
            case "prefer-standby" -> driver.setProperty("targetServerType", "preferSecondary");
            default -> driver.setProperty("targetServerType", "any");
        }
        driver.setProperty("loadBalanceHosts", String.valueOf("random".equals(values.get("load_balance_hosts"))));
        driver.setProperty("tcpKeepAlive", String.valueOf(!"0".equals(values.get("keepalives"))));
        String timeout = values.get("connect_timeout");
        if (timeout != null) {
            // connectTimeout applies to each host's socket, and loginTimeout to the attempts on all hosts together.
            long seconds = Math.max(0, Long.parseLong(timeout));
            driver.setProperty("connectTimeout", Long.toString(seconds));
            driver.setProperty("loginTimeout", Long.toString(seconds * (2L * hosts().split(",", -1).length - 1)));
        }
    }

    private void chooseEncryption(boolean isJdbc, Map<String, String> environment) {
        if ("1".equals(values.get("requiressl"))) {
            driver.putIfAbsent("sslmode", "require");
        }
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        String authorities = values.getOrDefault("sslrootcert", home + "/.postgresql/root.crt");
        if (authorities.equals("system")) {
            if (!driver.getProperty("sslmode", "verify-full").equals("verify-full")) {
                throw TidemarkException.input(
                        "sslrootcert=system needs sslmode=verify-full. Leave the weaker mode out.");
            }
            driver.setProperty("sslmode", "verify-full");
            driver.setProperty("sslfactory", org.postgresql.ssl.DefaultJavaSSLFactory.class.getName());
        } else if (new File(authorities).exists()) {
            driver.setProperty("sslrootcert", authorities);
            if (!isJdbc) {
                driver.replace("sslmode", "require", "verify-ca"); // libpq checks whenever it has the means to
            }
        }
    }

    /** The hosts and ports, as a JDBC URL lists them. If only one port is given, it applies to every host. */
    String hosts() {
        String address = values.get("hostaddr");
        if (address != null && !address.equals(values.getOrDefault("host", address))) {
            throw TidemarkException.input(
                    "Tidemark cannot honour hostaddr or PGHOSTADDR beside another host. Give only one of the two.");
        }
        String[] hosts =
                values.getOrDefault("host", Objects.toString(address, "")).split(",", -1);
        String[] ports = values.getOrDefault("port", "").split(",", -1);
        if (ports.length != 1 && ports.length != hosts.length) {
            throw TidemarkException.input("The database URL has " + Words.count(hosts.length, "host") + " and "
                    + Words.count(ports.length, "port") + ". Give one port, or one for each host.");
        }
        StringJoiner list = new StringJoiner(",");
        for (int i = 0; i < hosts.length; i++) {
            String host = hosts[i].isEmpty() ? "localhost" : hosts[i].contains(":") ? "[" + hosts[i] + "]" : hosts[i];
            String port = ports[ports.length == 1 ? 0 : i];
            if (!port.isEmpty() && (Integer.parseInt(port) == 0 || Integer.parseInt(port) > 0xFFFF)) {
                throw DatabaseUrl.malformed();
            }
            list.add(port.isEmpty() ? host : host + ":" + port);
        }
        return list.toString();
    }

    String database() {
        return values.getOrDefault("dbname", driver.getProperty("user"));
    }

    Properties forDriver() {
        return driver;
    }
}
