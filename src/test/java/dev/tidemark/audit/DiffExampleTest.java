package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DiffExampleTest {
    private static final Path EXAMPLE = Path.of("docs/diff-example.sql");
    private static final Path RENEWED = Path.of("target/diff-example.sql");
    private static final String HEADER = """
            -- The SQL that tm_takings.diff_events(1, 2) runs for the definition below, after a shop has moved.
            -- It is generated from the templates in src/main/resources/dev/tidemark/store/audit/, so edit those.
            -- DiffExampleTest fails when this file is out of date, and says how to renew it.
            --
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void theExampleIsTheSqlThatDiffEventsRuns() throws IOException {
        Shop.open(bench);
        Shop.moveToMolde(bench);
        bench.run();

        String body = bench.value(
                "select prosrc from pg_proc where oid = 'tm_takings.diff_events(int, int, numeric)'::regprocedure");
        String call = body.substring(body.indexOf("tidemark_store.diff_query("), body.lastIndexOf(';'));
        String query = bench.value("select " + call + " from (values (1, 2, 0)) as arguments (a, b, tolerance)");
        String example = HEADER + Shop.DEFINITION.replaceAll("(?m)^", "--   ") + "\n" + query + ";\n";
        Files.writeString(RENEWED, example);

        assertThat(bench.rows(query)).hasSize(2).isEqualTo(bench.rows("select * from tm_takings.diff_events(1, 2)"));
        assertThat(EXAMPLE)
                .as("The example is out of date. To renew it, run: cp %s %s", RENEWED, EXAMPLE)
                .hasContent(example);
    }
}
