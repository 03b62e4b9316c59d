@import dev.tidemark.server.page.ArrivalsPart
@param ArrivalsPart part
@param int run
<section id="arrivals">
  <h2>Event time against arrival</h2>
  <p class="faint">${part.summary()} Choose a part of a plot to enlarge it.</p>
  @for(var chart : part.charts())
    @template.part.chart(chart)
  @endfor
  <form action="/runs/${run}#arrivals">
    <label>Rows from <input name="first" value="${part.first()}" size="11" inputmode="numeric"></label>
    <label>to <input name="last" value="${part.last()}" size="11" inputmode="numeric"></label>
    <button>Show</button>
    @if(part.whole() != null)
      <a href="${part.whole()}">All rows</a>
    @endif
  </form>
  <h2>Refused events</h2>
  @template.part.table(table = part.rejects(), label = "Refused events", empty = @`None of these rows was refused.`)
</section>
