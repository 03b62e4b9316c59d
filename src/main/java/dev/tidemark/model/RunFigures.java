package dev.tidemark.model;

import dev.tidemark.engine.watermark.SourceStatus;
import java.util.List;

/**
 * What a complete run counted and measured. It is kept for ever, also when the run's results are pruned.
 *
 * @param sources the slowest first
 */
public record RunFigures(Totals totals, List<SourceStatus> sources, List<ChannelFigures> channels) {}
