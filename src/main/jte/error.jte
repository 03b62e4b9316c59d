@import dev.tidemark.server.page.ErrorPage
@param ErrorPage page
@template.part.frame(frame = page.frame(), body = @`
  <p class="notice" role="alert">${page.message()}</p>
  @for(var form : page.forms())
    @template.part.form(form = form)
  @endfor
  <p><a href="/">Go to the pipelines</a></p>
`)
