@import dev.tidemark.server.page.Chart
@import dev.tidemark.server.page.Drawing
@param Chart chart
<figure>
  <figcaption>
    <span class="title">${chart.title()}</span>
    @for(Chart.Layer layer : chart.layers())
      @if(!layer.label().isEmpty())
        <span class="key"><svg width="20" height="14" aria-hidden="true"><path class="${layer.style()}" d="${layer.sample()}"></path></svg>${layer.label()}</span>
      @endif
    @endfor
  </figcaption>
  @for(Drawing drawing : chart.drawings())
    <svg class="chart ${drawing.style()}" viewBox="0 0 ${drawing.width()} ${Drawing.HEIGHT}" role="img" aria-label="${chart.title()}, by ${chart.across()}">
      @for(Drawing.Tick tick : drawing.yTicks())
        <path class="rule" d="M${drawing.left()} ${tick.at()}H${drawing.right()}"></path>
        <text x="${drawing.left() - 8}" y="${tick.at() + 4}" text-anchor="end">${tick.text()}</text>
      @endfor
      @for(Drawing.Tick tick : drawing.xTicks())
        <path class="axis" d="M${tick.at()} ${Drawing.BOTTOM}v5"></path>
        <text x="${tick.at()}" y="${Drawing.BOTTOM + 20}" text-anchor="middle">${tick.text()}</text>
      @endfor
      <path class="axis" d="M${drawing.left()} ${Drawing.BOTTOM}H${drawing.right()}"></path>
      <text x="${(drawing.left() + drawing.right()) / 2}" y="${Drawing.HEIGHT - 6}" text-anchor="middle">${chart.across()}</text>
      @for(Chart.Layer layer : chart.layers())
        <path class="${layer.style()}" d="${drawing.path(layer)}"></path>
      @endfor
      <%-- The form beside a chart does by keyboard what these strips do by mouse. --%>
      @for(Drawing.Strip strip : drawing.strips())
        <a href="${strip.href()}" tabindex="-1"><rect class="strip" x="${strip.x()}" y="${Drawing.TOP}" width="${strip.width()}" height="${Drawing.BOTTOM - Drawing.TOP}"><title>${strip.title()}</title></rect></a>
      @endfor
    </svg>
  @endfor
</figure>
