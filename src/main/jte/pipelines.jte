@import dev.tidemark.server.page.PipelinesPage
@param PipelinesPage page
@template.part.frame(frame = page.frame(), body = @`
  @if(page.pipelines().isEmpty())
    <p class="empty">There are no pipelines yet. Describe one in <code>tidemark.yaml</code> and store it with
      <code>tidemark apply</code>, or see these pages on real data with <code>tidemark demo --serve</code>.</p>
  @endif
  @if(page.graph() != null)
    @template.part.graph(graph = page.graph())
  @endif
  <div class="cards">
    @for(PipelinesPage.Card card : page.pipelines())
      <section class="card">
        <h2>@template.part.cell(card.name()) @template.part.cell(card.state())</h2>
        @if(!card.description().isEmpty())
          <p class="prose">${card.description()}</p>
        @endif
        @template.part.notices(card.notices())
        @template.part.facts(facts = card.facts(), style = "list")
      </section>
    @endfor
  </div>
`)
