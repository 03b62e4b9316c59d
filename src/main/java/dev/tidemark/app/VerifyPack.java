package dev.tidemark.app;

import dev.tidemark.evidence.PackVerification;
import dev.tidemark.store.embedded.ThrowawayServer;
import dev.tidemark.store.schema.Migrations;

/** Verifies an evidence pack in a database of its own, which is deleted afterwards. It touches no other. */
public final class VerifyPack {
    private VerifyPack() {}

    public static PackVerification verify(PackVerification.Request request) {
        return PackVerification.of(request, () -> {
            ThrowawayServer server = new ThrowawayServer();
            return Migrations.openUpToDate(server.start(request.maxBytes()), server);
        });
    }
}
