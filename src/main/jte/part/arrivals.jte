@import dev.tidemark.server.page.ArrivalsPart
@param ArrivalsPart part
<section id="arrivals">
  <h2>Event time against arrival</h2>
  <p class="faint">${part.summary()} Choose a part of a plot to enlarge it.</p>
  @for(var chart : part.charts())
    @template.part.chart(chart)
  @endfor
  @template.part.form(form = part.range())
  <h2>Refusals</h2>
  @if(!part.partlyLate().isEmpty())
    <p class="faint">${part.partlyLate()}</p>
  @endif
  @template.part.table(table = part.rejects(), label = "Refusals", empty = @`None of these rows was refused.`)
</section>
