@import dev.tidemark.server.page.DiffPage
@param DiffPage page
@template.part.frame(frame = page.frame(), body = @`
  <p class="lead">${page.headline()}</p>
  @template.part.links(links = page.links())
  @template.part.facts(facts = page.given())
  @template.part.form(form = page.choice(), id = "choice")
  @if(!page.differences().isEmpty())
    <h2>Causes</h2>
    @template.part.table(table = page.causes(), label = "Causes", empty = @`
      No event accounts for the differences. <code>tidemark verify</code> finds edited results.
    `)
    <h2>Differences</h2>
    @template.part.table(table = page.differences(), label = "Differences")
    @if(page.events() == null)
      <p><a href="${page.withEvents()}">List the events behind them</a></p>
    @else
      <h2>The events behind them</h2>
      @template.part.table(table = page.events(), label = "Events", empty = @`There are none.`)
      @for(var level : page.upstream().entrySet())
        <h2>${level.getKey()}</h2>
        @template.part.table(table = level.getValue(), label = level.getKey(), empty = @`There are none.`)
      @endfor
    @endif
    @if(page.cutShort() != null)
      <p class="faint">These tables stop short. <code>${page.cutShort()}</code> lists all.</p>
    @endif
  @endif
`)
