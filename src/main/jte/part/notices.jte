@import dev.tidemark.server.page.Notice
@param java.util.List<Notice> notices
@for(Notice notice : notices)
  <div class="notice is-${notice.level()}">
    <p>${notice.problem()} @if(notice.link() != null)@template.part.cell(notice.link())@endif</p>
    @if(!notice.remedy().isEmpty())
      <p class="faint">${notice.remedy()}</p>
    @endif
  </div>
@endfor
