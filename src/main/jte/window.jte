@import dev.tidemark.server.page.WindowPage
@param WindowPage page
@template.part.frame(frame = page.frame(), body = @`
  @template.part.links(links = page.links())
  @template.part.facts(facts = page.window())
  @if(page.wasEmptied())
    <p class="notice">Later rows have taken out all of this window's events, so it has no values.</p>
  @elseif(page.standing().isEmpty())
    <p class="notice">This window was closed before its first event came, so it refused them all and has no values.</p>
  @else
    @template.part.facts(facts = page.standing(), style = "figures")
  @endif
  @if(page.hold() != null)
    @template.part.notices(java.util.List.of(page.hold()))
    @template.part.sources(page.sources())
  @endif
  <h2>Publications</h2>
  @template.part.table(table = page.revisions(), label = "Publications", empty = @`There are none.`)
  <h2>Its events, as they arrived</h2>
  @template.part.table(table = page.events(), label = "Events")
  @if(!page.stopped().isEmpty())
    <h2>Events of its time that were stopped before they had a group</h2>
    @template.part.table(table = page.stopped(), label = "Stopped events")
  @endif
`)
