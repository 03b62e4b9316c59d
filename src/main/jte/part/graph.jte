@import dev.tidemark.server.page.Graph
@param Graph graph
<figure>
  <figcaption>
    <span class="title">What reads what</span>
    <span class="key"><svg width="20" height="14" aria-hidden="true"><path class="replays" d="M1 7h18"></path></svg>is replayed by</span>
    <span class="key"><svg width="20" height="14" aria-hidden="true"><path class="looks-up" d="M1 7h18"></path></svg>is looked up by</span>
  </figcaption>
  <svg class="graph" width="${graph.width()}" viewBox="0 0 ${graph.width()} ${graph.height()}" role="group" aria-label="The inputs and pipelines">
    @for(Graph.Line line : graph.lines())
      <path class="${line.style()}" d="${line.path()}"></path>
    @endfor
    @for(Graph.Box box : graph.boxes())
      <a class="${box.style()}" href="${box.href()}">
        <title>${box.name()}: ${box.title()}</title>
        <rect x="${box.x()}" y="${box.y()}" width="${box.width()}" height="${Graph.BOX_HEIGHT}" rx="6"></rect>
        <text x="${box.x() + box.width() / 2}" y="${box.y() + 20}" text-anchor="middle">${box.label()}</text>
      </a>
    @endfor
  </svg>
</figure>
