@import dev.tidemark.server.page.Cell
@param java.util.List<Cell> links
@param java.util.List<Cell> tags = java.util.List.of()
@if(!links.isEmpty() || !tags.isEmpty())
  <p class="links">
    @for(Cell tag : tags)
      @template.part.cell(tag)
    @endfor
    @for(Cell link : links)
      @template.part.cell(link)
    @endfor
  </p>
@endif
