@import dev.tidemark.server.page.RunsPage
@param RunsPage page
@template.part.frame(frame = page.frame(), body = @`
  @if(page.tune() != null)
    <p class="links"><a href="${page.tune()}">Tune the watermark</a></p>
  @endif
  <h2>Runs</h2>
  @template.part.table(table = page.runs(), label = "Runs", empty = @`
    This pipeline has not run yet. Add rows with <code>tidemark load</code>, and then
    <code>tidemark run ${page.pipeline()}</code>.
  `)
  @if(page.comparable().size() > 1)
    <form action="/diff">
      <label>Old run <input name="old" value="${page.comparable().get(1)}" size="7" inputmode="numeric" required></label>
      <label>New run <input name="new" value="${page.comparable().get(0)}" size="7" inputmode="numeric" required></label>
      <button>Compare</button>
    </form>
  @endif
`)
