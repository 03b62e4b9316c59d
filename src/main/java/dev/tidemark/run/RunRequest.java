package dev.tidemark.run;

import java.util.List;

/**
 * What to run.
 *
 * @param pipelines their names; none means all
 * @param finish whether the input is complete, whatever the pipelines say
 * @param fromScratch whether to continue no earlier run
 */
public record RunRequest(List<String> pipelines, boolean finish, boolean fromScratch) {}
