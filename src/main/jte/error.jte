@import dev.tidemark.server.page.ErrorPage
@param ErrorPage page
@template.part.frame(frame = page.frame(), body = @`
  <p class="notice">${page.message()}</p>
  <p><a href="/">Go to the pipelines</a></p>
`)
