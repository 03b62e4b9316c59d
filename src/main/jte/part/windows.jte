@import dev.tidemark.server.page.WindowsPart
@param WindowsPart part
@param int run
<section id="over-time">
  <h2>Windows over time</h2>
  @if(part.chart() != null)
    <p class="faint">${part.summary()}. Choose a bar to see its windows, and a window to see its story.</p>
    @template.part.chart(part.chart())
  @endif
  @if(part.chart() != null || part.whole() != null)
    <form action="/runs/${run}#over-time">
      <label>Starting from <input name="from" value="${part.from()}" placeholder="yyyy-mm-dd hh:mm"></label>
      <label>to <input name="to" value="${part.to()}" placeholder="yyyy-mm-dd hh:mm"></label>
      <label><input type="checkbox" name="corrected" checked="${part.onlyCorrected()}"> List only corrected ones</label>
      <button>Show</button>
      @if(part.whole() != null)
        <a href="${part.whole()}">All windows</a>
      @endif
    </form>
  @endif
  @template.part.table(table = part.table(), label = "Windows", empty = @`
    @if(part.whole() != null)
      No window fits this choice. Widen it, or go back to all windows.
    @else
      No row reached a window. Add rows with <code>tidemark load</code>, and then <code>tidemark run</code>.
    @endif
  `)
</section>
