package dev.tidemark.app;

import dev.tidemark.TidemarkException;
import dev.tidemark.evidence.PackVerification;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.embedded.ThrowawayServer;
import dev.tidemark.store.schema.Migrations;

/** Verifies an evidence pack in a database of its own, which is deleted afterwards. It touches no other. */
public final class VerifyPack {
    private VerifyPack() {}

    public static PackVerification verify(PackVerification.Request request) {
        return PackVerification.of(request, () -> {
            ThrowawayServer server = new ThrowawayServer();
            DatabaseUrl url;
            try {
                url = server.start(request.maxBytes());
            } catch (TidemarkException failure) {
                server.close();
                throw TidemarkException.system(String.valueOf(failure.getMessage()));
            }
            return Migrations.openUpToDate(url, server);
        });
    }
}
