@import dev.tidemark.server.page.Cell
@param Cell cell
@if(cell.href() != null)<a href="${cell.href()}" class="${cell.style()}">${cell.text()}</a>@else<span class="${cell.style()}" title="${cell.whole()}">${cell.text()}</span>@endif
