@import dev.tidemark.server.page.TunePage
@param TunePage page
@template.part.frame(frame = page.frame(), body = @`
  <p>A longer delay means fewer corrections and later results; a longer allowance means fewer refused rows. This
    replays all stored rows once for each set of values, and stores nothing. Leave a list empty to try values that
    fit the data. Idle is how long the watermark waits for a silent source.</p>
  @if(page.mistake() != null)
    <p class="notice" role="alert">${page.mistake()}</p>
  @endif
  <form>
    <label>Delays <input name="delay" value="${page.delays()}" placeholder="0s, 30s, 5m"></label>
    <label>Allowances <input name="allowed" value="${page.allowances()}" placeholder="1h, forever"></label>
    <label>Idle <input name="idle" value="${page.idles()}" placeholder="10m, forever"></label>
    <button name="replay" value="on">Replay</button>
  </form>
  @if(page.result() != null)
    <p class="lead">${page.result().advice()}</p>
    @for(var warning : page.result().warnings())
      <p class="notice">${warning}</p>
    @endfor
    @for(var chart : page.result().charts())
      @template.part.chart(chart)
    @endfor
    @template.part.table(table = page.result().trials(), label = "Trials")
  @endif
`)
