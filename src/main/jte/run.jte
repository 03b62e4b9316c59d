@import dev.tidemark.server.page.RunPage
@param RunPage page
@template.part.frame(frame = page.frame(), body = @`
  @template.part.links(links = page.links(), tags = page.tags())
  @template.part.notices(page.notices())
  @if(page.tags().get(0).text().equals("running"))
    <p class="empty">The run has not ended. Reload this page to see its results when it has.</p>
  @elseif(page.run().isPruned())
    <p class="empty">Its results were pruned. <code>tidemark rerun ${page.run().id()}</code> rebuilds them as a new run.</p>
  @endif
  @template.part.facts(facts = page.figures(), style = "figures")
  @template.part.facts(facts = page.facts())
  @template.part.form(form = page.search(), id = "search")
  @if(page.run().status().isComplete())
    <h2>Checks</h2>
    @template.part.table(table = page.checks(), label = "Checks", empty = @`
      No check judged this run. A pipeline states them under <code>checks:</code>; reruns are not checked.
    `)
  @endif
  @if(page.choice() != null)
    <h2 id="choice">Choose a time or a group</h2>
    <p class="faint">Windows and restatements are chosen by their start, and refusals by their event's time. A date means its whole day.</p>
    @template.part.form(form = page.choice(), id = "filter")
  @endif
  @if(page.windows() != null)
    @template.part.windows(page.windows())
  @endif
  @if(page.restatements() != null)
    <h2>Restatements</h2>
    <p class="faint">These windows had been published, or were behind the watermark, when this run changed them.</p>
    @template.part.table(table = page.restatements(), label = "Restatements", empty = @`No restatement fits this choice.`)
  @endif
  @if(page.arrivals() != null)
    @template.part.arrivals(page.arrivals())
  @endif
  @if(page.run().status().isComplete() && !page.lookups().isEmpty())
    <h2>Lookups</h2>
    @template.part.table(table = page.lookups(), label = "Lookups")
  @endif
  @template.part.sources(page.sources())
  @if(page.run().status().isComplete())
    <h2>Promotions</h2>
    @template.part.table(table = page.promotions(), label = "Promotions", empty = @`It has never been current, so the pipeline's plain views have not shown it.`)
  @endif
  @if(page.run().hasResults())
    <p class="faint">In SQL, all its results are in the <code>_by_run</code> views of the schema
      <code>tm_${page.run().pipeline()}</code>, where <code>_run_id = ${page.run().id()}</code>.</p>
  @endif
`)
