package dev.tidemark.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.app.Application;
import dev.tidemark.app.RunSql;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Run SQL, in one transaction and in UTC.",
        footer = "  tidemark sql 'select * from tm_signups_by_city.corrections' --format csv")
final class SqlCommand extends BaseCommand {
    @Parameters(paramLabel = "QUERY", description = "The SQL; - reads it from standard input.")
    private String query = "";

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (the default), csv or json.")
    private RowFormat format = RowFormat.TABLE;

    @Override
    public Integer call() throws IOException {
        String text = query.equals("-") ? new String(main().terminal().in().readAllBytes(), UTF_8) : query;
        try (Application app = open()) {
            new RunSql(app).run(text, printer(format));
            return Exit.SUCCESS;
        }
    }
}
