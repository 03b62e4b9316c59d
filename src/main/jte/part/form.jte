@import dev.tidemark.server.page.Form
@param Form form
@param String id = null
@if(form != null)
  <form id="${id}" action="${form.action()}">
    @for(Form.Field field : form.fields())
      @if(field.type().equals("hidden"))
        <input type="hidden" name="${field.name()}" value="${field.value()}">
      @elseif(field.type().equals("checkbox"))
        <label><input type="checkbox" name="${field.name()}" checked="${!field.value().isEmpty()}"> ${field.label()}</label>
      @else
        <label>${field.label()} <input name="${field.name()}" value="${field.value()}" placeholder="${field.placeholder()}" size="16"></label>
      @endif
    @endfor
    <button>${form.button()}</button>
    @if(form.reset() != null)
      @template.part.cell(form.reset())
    @endif
  </form>
@endif
