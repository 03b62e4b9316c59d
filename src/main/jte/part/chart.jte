@import dev.tidemark.server.page.Chart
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
  <svg class="chart" viewBox="0 0 ${Chart.WIDTH} ${Chart.HEIGHT}" role="img" aria-label="${chart.title()}, by ${chart.across()}">
    @for(Chart.Tick tick : chart.yTicks())
      <path class="rule" d="M${Chart.LEFT} ${tick.at()}H${Chart.RIGHT}"></path>
      <text x="${Chart.LEFT - 8}" y="${tick.at() + 4}" text-anchor="end">${tick.text()}</text>
    @endfor
    @for(Chart.Tick tick : chart.xTicks())
      <path class="axis" d="M${tick.at()} ${Chart.BOTTOM}v5"></path>
      <text x="${tick.at()}" y="${Chart.BOTTOM + 20}" text-anchor="middle">${tick.text()}</text>
    @endfor
    <path class="axis" d="M${Chart.LEFT} ${Chart.BOTTOM}H${Chart.RIGHT}"></path>
    <text x="${(Chart.LEFT + Chart.RIGHT) / 2}" y="${Chart.HEIGHT - 6}" text-anchor="middle">${chart.across()}</text>
    @for(Chart.Layer layer : chart.layers())
      <path class="${layer.style()}" d="${layer.path()}"></path>
    @endfor
    <%-- The form beside a chart does by keyboard what these strips do by mouse. --%>
    @for(Chart.Strip strip : chart.strips())
      <a href="${strip.href()}" tabindex="-1"><rect class="strip" x="${strip.x()}" y="${Chart.TOP}" width="${strip.width()}" height="${Chart.BOTTOM - Chart.TOP}"><title>${strip.title()}</title></rect></a>
    @endfor
  </svg>
</figure>
