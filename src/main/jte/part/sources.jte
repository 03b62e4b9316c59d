@import dev.tidemark.server.page.TextTable
@param TextTable table
@if(!table.isEmpty())
  <h2>Sources</h2>
  <p class="faint">The watermark follows the lowest mark of the sources that are not idle. A row's lag is its arrival time minus its event time.</p>
  @template.part.table(table = table, label = "Sources")
@endif
