@import dev.tidemark.server.page.BookPage
@param BookPage page
@template.part.frame(frame = page.frame(), body = @`
  <p>${page.lead()} A window links to the events behind its change, unless one of the two runs is pruned.</p>
  @template.part.facts(facts = page.facts())
  @template.part.form(form = page.choice(), id = "choice")
  @template.part.table(table = page.rows(), label = page.frame().title(), empty = @`${page.empty()}`)
`)
