@import dev.tidemark.server.page.TunePage
@param TunePage page
@template.part.frame(frame = page.frame(), body = @`
  <p>A longer delay means fewer corrections and later results; a longer allowance means fewer refused rows. This
    replays all stored rows once for each set of values, and stores nothing. Leave a list empty to try values that
    fit the data. Idle is how long the watermark waits for a silent source.</p>
  @template.part.form(form = page.form())
  @if(page.result() != null)
    <p class="lead">${page.result().advice()}</p>
    @for(var warning : page.result().warnings())
      <p class="notice is-warning">${warning}</p>
    @endfor
    @for(var chart : page.result().charts())
      @template.part.chart(chart)
    @endfor
    @template.part.table(table = page.result().trials(), label = "Trials")
  @endif
`)
