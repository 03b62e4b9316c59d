package dev.tidemark.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        description = "Print a script with which Bash and Zsh complete Tidemark's commands and options.",
        footer = "  source <(tidemark completion)")
final class CompletionCommand extends BaseCommand {
    @Override
    public Integer call() {
        out().print(AutoComplete.bash("tidemark", main().withAllCommands()));
        return Exit.SUCCESS;
    }
}
