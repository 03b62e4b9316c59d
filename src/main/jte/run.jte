@import dev.tidemark.server.page.RunPage
@param RunPage page
@template.part.frame(frame = page.frame(), body = @`
  <p class="links">
    @template.part.cell(page.state())
    <span class="tag">${page.run().isCurrent() ? "current" : "not current"}</span>
    @for(var link : page.links())
      @template.part.cell(link)
    @endfor
  </p>
  @if(page.run().error() != null)
    <p class="notice">${page.run().error()}</p>
  @elseif(!page.run().status().isComplete())
    <p class="empty">The run has not ended. Reload this page to see its results when it has.</p>
  @elseif(page.run().isPruned())
    <p class="empty">Its results were pruned. <code>tidemark rerun ${page.run().id()}</code> rebuilds them as a new run.</p>
  @elseif(page.state().text().equals("blocked") && !page.run().isCurrent())
    <p class="notice">A check kept this run from becoming current. <code>tidemark promote ${page.run().id()}</code> overrules it.</p>
  @endif
  @for(var warning : page.warnings())
    <p class="notice">${warning}</p>
  @endfor
  @template.part.facts(facts = page.figures(), style = "figures")
  @template.part.facts(facts = page.facts())
  @if(page.run().status().isComplete())
    <h2>Checks</h2>
    @template.part.table(table = page.checks(), label = "Checks", empty = @`
      No check judged this run. A pipeline states them under <code>checks:</code>; reruns are not checked.
    `)
  @endif
  @if(page.restatements() != null)
    <h2>Restatements</h2>
    <p class="faint">These windows had been published, or were behind the watermark, when this run changed them.</p>
    @template.part.table(table = page.restatements(), label = "Restatements", empty = @`It restated no window.`)
  @endif
  @if(page.windows() != null)
    @template.part.windows(part = page.windows(), run = page.run().id())
  @endif
  @if(page.arrivals() != null)
    @template.part.arrivals(part = page.arrivals(), run = page.run().id())
  @endif
  @if(page.run().status().isComplete() && !page.run().isPruned())
    <p class="faint">In SQL, all its results are in the <code>_by_run</code> views of the schema
      <code>tm_${page.run().pipeline()}</code>, where <code>_run_id = ${page.run().id()}</code>.</p>
  @endif
`)
