package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.GrantAccess;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Grant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Undo a grant. Without --read or --write, undo all of a role's.",
        footer = {"  tidemark revoke finance --read refunds", "  tidemark revoke shop"})
final class RevokeCommand extends BaseCommand {
    @Parameters(paramLabel = "ROLE", description = "A role of the database server.")
    private String role = "";

    @Mixin
    private GrantOptions options = new GrantOptions();

    @Override
    public Integer call() {
        try (Application app = open()) {
            GrantAccess access = new GrantAccess(app);
            List<Grant> before = access.list().stream()
                    .filter(grant -> grant.role().equals(role))
                    .toList();
            List<Grant> left = access.revoke(options.request(role));
            print(
                    () -> GrantOptions.json(left),
                    () -> GrantOptions.lines(left, Words.printable(role) + " has no grant left."));
            if (left.equals(before)) {
                warn("The role had no such grant, so nothing was revoked.");
            } else if (before.stream().anyMatch(grant -> grant.name() == null)
                    && left.stream().anyMatch(grant -> !grant.writes() && grant.name() != null)) {
                warn("The role no longer gets pipelines that are added later.");
            }
            return Exit.SUCCESS;
        }
    }
}
