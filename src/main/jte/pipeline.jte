@import dev.tidemark.server.page.PipelinePage
@param PipelinePage page
@template.part.frame(frame = page.frame(), body = @`
  @template.part.links(links = page.links(), tags = java.util.List.of(page.card().state()))
  @template.part.notices(page.card().notices())
  @template.part.facts(facts = page.card().facts())
  @template.part.form(form = page.search(), id = "search")
  <h2>Runs</h2>
  @template.part.table(table = page.runs(), label = "Runs", empty = @`
    This pipeline has not run yet. Add rows with <code>tidemark load</code>, and then
    <code>tidemark run ${page.frame().title()}</code>.
  `)
  @template.part.form(form = page.compare(), id = "compare")
  @template.part.sources(page.sources())
  @if(!page.closes().isEmpty())
    <h2>Closes</h2>
    <p class="faint">Choose a close to see how its period has changed since.</p>
    @template.part.table(table = page.closes(), label = "Closes")
  @endif
`)
