package dev.tidemark.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.row.Sha256;
import io.javalin.http.Context;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks each request's token and origin before any route sees it. */
final class AccessControl {
    private static final String TOKEN = "TIDEMARK_TOKEN";
    private static final String READ_TOKEN = "TIDEMARK_READ_TOKEN";
    private static final int SHORTEST_TOKEN = 16;
    private static final Pattern LOCAL_HOST = Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?");

    private final Optional<byte[]> writer;
    private final Optional<byte[]> reader;

    AccessControl(ServerOptions options) {
        writer = token(options, TOKEN);
        reader = token(options, READ_TOKEN);
        if (isOpen() && !isLoopback(options.host())) {
            throw TidemarkException.input(
                    "To listen on " + options.host() + ", the server needs a token. Put a secret of " + SHORTEST_TOKEN
                            + " or more characters in " + TOKEN + ".");
        }
        if (reader.isPresent() && matches(writer, reader.get())) {
            throw TidemarkException.input(TOKEN + " and " + READ_TOKEN + " must differ.");
        }
    }

    /** Tokens are kept and compared as digests, so that timing tells nothing of them, not even their length. */
    private static Optional<byte[]> token(ServerOptions options, String variable) {
        String token = options.environment().getOrDefault(variable, "").strip();
        if (!token.isEmpty() && token.length() < SHORTEST_TOKEN) {
            throw TidemarkException.input(variable + " must have " + SHORTEST_TOKEN + " or more characters.");
        }
        return token.isEmpty() ? Optional.empty() : Optional.of(digest(token));
    }

    private static byte[] digest(String token) {
        return Sha256.create().digest(token.getBytes(UTF_8));
    }

    private static boolean matches(Optional<byte[]> token, byte[] offered) {
        return token.isPresent() && MessageDigest.isEqual(token.get(), offered);
    }

    private static boolean isLoopback(String host) {
        try {
            return Stream.of(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException unknown) {
            throw TidemarkException.input("There is no address " + Words.quote(host) + " to listen on.", unknown);
        }
    }

    private boolean isOpen() {
        return writer.isEmpty() && reader.isEmpty();
    }

    void check(Context request) {
        request.header(
                "Content-Security-Policy",
                "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'");
        request.header("X-Content-Type-Options", "nosniff");
        request.header("Referrer-Policy", "same-origin");
        request.header("Cache-Control", "no-store");
        boolean reads = List.of("GET", "HEAD").contains(request.req().getMethod());
        if (reads && request.path().equals("/healthz")) {
            return;
        }
        refuseOtherSites(request, reads);
        if (isOpen()) {
            return;
        }
        byte[] offered = digest(offeredToken(request));
        if (!matches(writer, offered) && !matches(reader, offered)) {
            request.header("WWW-Authenticate", "Basic realm=\"Tidemark\", charset=\"UTF-8\"");
            throw new HttpError(
                    HttpError.UNAUTHORIZED,
                    "Send the token as 'Authorization: Bearer TOKEN', or in a browser as the password.");
        }
        if (!reads && !matches(writer, offered)) {
            throw new HttpError(HttpError.FORBIDDEN, "This token may only read.");
        }
    }

    /**
     * Refuses requests from another site's pages, except for following a link. A server without a token also refuses
     * any Host but localhost or a loopback address, which prevents DNS rebinding.
     */
    private void refuseOtherSites(Context request, boolean reads) {
        String host = header(request, "Host");
        if (isOpen() && !LOCAL_HOST.matcher(host).matches()) {
            throw new HttpError(
                    HttpError.FORBIDDEN,
                    "Without a token, the server answers only as localhost or a loopback address.");
        }
        String origin = header(request, "Origin");
        boolean foreign = header(request, "Sec-Fetch-Site").matches("cross-site|same-site")
                || (!origin.isEmpty() && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host));
        if (foreign && !(reads && header(request, "Sec-Fetch-Dest").equals("document"))) {
            throw new HttpError(HttpError.FORBIDDEN, "Requests from another site's pages are refused.");
        }
    }

    private static String offeredToken(Context request) {
        String[] credentials = header(request, "Authorization").split(" +", 2);
        if (credentials.length < 2) {
            return "";
        }
        try {
            return credentials[0].equalsIgnoreCase("Basic")
                    ? new String(Base64.getDecoder().decode(credentials[1]), UTF_8).replaceFirst("^[^:]*:", "")
                    : credentials[1];
        } catch (IllegalArgumentException malformed) {
            return "";
        }
    }

    private static String header(Context request, String name) {
        return Objects.toString(request.header(name), "");
    }
}
