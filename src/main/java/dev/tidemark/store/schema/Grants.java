package dev.tidemark.store.schema;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Grant;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.Access;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Gives roles access to pipelines and inputs, takes it away, and extends it to what an apply or an upgrade has made. */
public final class Grants {
    private static final String ROLE = """
      select rolsuper or pg_has_role(oid, (select nspowner from pg_namespace where nspname = 'tidemark_store'), 'usage')
      from pg_roles where rolname = ?::text""";

    private final Transaction transaction;

    public Grants(Transaction transaction) {
        this.transaction = transaction;
    }

    public List<Grant> all() {
        return transaction
                .sql()
                .resultQuery(
                        "select role, access = 'write', name from tidemark.grants order by role collate \"C\", access, name collate \"C\" nulls first")
                .fetch(row -> new Grant(row.get(0, String.class), row.get(1, Boolean.class), row.get(2, String.class)));
    }

    public List<Grant> of(String role) {
        return all().stream().filter(grant -> grant.role().equals(role)).toList();
    }

    /** Replaces what a role has by what {@code change} makes of it. */
    public void change(String role, UnaryOperator<List<Grant>> change) {
        transaction.execute(Applier.LOCK);
        requireOtherRole(role);
        List<Grant> before = of(role);
        List<Grant> after = change.apply(before);
        Privileges privileges = new Privileges(transaction);
        Set<String> kept = privileges.of(after);
        privileges.of(before).stream()
                .filter(privilege -> !kept.contains(privilege))
                .forEach(privilege -> transaction.execute("revoke " + privilege + " from " + Sql.name(role)));
        give(role, kept);
        if (!after.isEmpty()
                && transaction.execute("select where not has_database_privilege(" + Sql.literal(role)
                        + ", current_database(), 'connect')")) {
            String database =
                    transaction.sql().fetchSingle("select current_database()").get(0, String.class);
            give(role, Set.of("connect on database " + Sql.name(database)));
        }
    }

    /** Lets each reader at the views that its pipelines have now. An input's table is never replaced, so writers need nothing. */
    void renew() {
        Privileges privileges = new Privileges(transaction);
        all().stream()
                .filter(grant -> !grant.writes())
                .collect(groupingBy(Grant::role))
                .forEach((role, grants) -> give(role, privileges.of(grants)));
    }

    private void give(String role, Set<String> privileges) {
        if (!privileges.isEmpty()) {
            transaction.execute(privileges.stream()
                    .map(privilege -> "grant " + privilege + " to " + Sql.name(role))
                    .collect(joining(";\n")));
        }
    }

    private void requireOtherRole(String role) {
        if (!Access.seesTables(transaction)) {
            throw TidemarkException.input(
                    "Only the role that owns the database can grant and revoke. Connect as that role.");
        }
        boolean owns = transaction
                .sql()
                .fetchOptional(ROLE, role)
                .map(row -> row.get(0, Boolean.class))
                .orElseThrow(
                        () -> TidemarkException.input(
                                "There is no role " + Words.quote(role)
                                        + ". An administrator makes one with CREATE ROLE. The name is taken as it is, with its capitals."));
        if (owns) {
            throw TidemarkException.input(
                    "The role " + Words.quote(role) + " has the owner's rights, so it can do everything already.");
        }
    }
}
