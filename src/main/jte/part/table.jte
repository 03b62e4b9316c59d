@import dev.tidemark.server.page.TextTable
@param TextTable table
@param String label
@param gg.jte.Content empty = null
@if(table.isEmpty())
  @if(empty != null)
    <p class="empty" id="${table.id()}">${empty}</p>
  @endif
@else
  <div class="table" id="${table.id()}" role="region" aria-label="${label}" tabindex="0">
    <table>
      <thead>
      <tr>
        @for(int i = 0; i < table.headings().size(); i++)
          <th scope="col" class="${table.alignment(i)}">${table.headings().get(i)}</th>
        @endfor
      </tr>
      </thead>
      <tbody>
      @for(var row : table.rows())
        <tr>
          @for(int i = 0; i < row.size(); i++)
            <td class="${table.alignment(i)}" data-label="${row.get(i).text().isEmpty() ? null : table.headings().get(i)}">@template.part.cell(row.get(i))</td>
          @endfor
        </tr>
      @endfor
      </tbody>
    </table>
  </div>
  @if(!table.position().isEmpty())
    <nav class="pager" id="${table.id()}-pages" aria-label="Pages of: ${label}">
      <span>${table.position()}</span>
      @if(table.previous() != null)
        <a rel="prev" href="${table.previous()}">Previous</a>
      @endif
      @if(table.next() != null)
        <a rel="next" href="${table.next()}">Next</a>
      @endif
    </nav>
  @endif
@endif
