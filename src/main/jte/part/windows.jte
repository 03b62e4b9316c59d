@import dev.tidemark.server.page.WindowsPart
@param WindowsPart part
<section id="over-time">
  <h2>Windows over time</h2>
  @if(part.chart() != null)
    <p class="faint">${part.summary()}. Choose a bar to see its windows, and a window to see its story.</p>
    @template.part.chart(part.chart())
  @endif
  @template.part.table(table = part.table(), label = "Windows", empty = @`
    @if(part.isFiltered())
      No window fits this choice. Widen it, or show all.
    @else
      No row reached a window.
    @endif
  `)
</section>
