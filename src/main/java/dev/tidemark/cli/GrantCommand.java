package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.GrantAccess;
import dev.tidemark.model.Grant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Let a role read pipelines or write inputs. Without --read or --write, list what was granted.",
        footer = {
            "  tidemark grant analyst --read",
            "  tidemark grant finance --read revenue refunds",
            "  tidemark grant shop --write orders"
        })
final class GrantCommand extends BaseCommand {
    @Parameters(paramLabel = "ROLE", arity = "0..1", description = "A role of the database server.")
    private @Nullable String role;

    @Mixin
    private GrantOptions options = new GrantOptions();

    @Override
    public Integer call() {
        GrantAccess.Request request = options.request(Objects.toString(role, ""));
        if (role == null && !request.isEmpty()) {
            throw TidemarkException.input("Name the role first, as in 'tidemark grant analyst --read'.");
        }
        try (Application app = open()) {
            GrantAccess access = new GrantAccess(app);
            List<Grant> grants = request.isEmpty()
                    ? access.list().stream()
                            .filter(grant -> role == null || grant.role().equals(role))
                            .toList()
                    : access.grant(request);
            print(
                    () -> GrantOptions.json(grants),
                    () -> GrantOptions.lines(grants, "Nothing is granted. Add --read or --write after a role."));
            return Exit.SUCCESS;
        }
    }
}
