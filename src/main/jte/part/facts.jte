@import dev.tidemark.server.page.Fact
@param java.util.List<Fact> facts
@param String style = "facts"
<dl class="${style}">
  @for(Fact fact : facts)
    <div><dt>${fact.label()}</dt><dd>@template.part.cell(fact.value())</dd></div>
  @endfor
</dl>
