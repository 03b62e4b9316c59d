@import dev.tidemark.server.page.EventPage
@param EventPage page
@template.part.frame(frame = page.frame(), body = @`
  @for(EventPage.Story story : page.stories())
    <section class="story">
      <h2>${story.heading()} @template.part.cell(story.outcome())</h2>
      <p class="prose">Why: ${story.why()}.</p>
      @template.part.facts(facts = story.facts())
      <h3>The stored row</h3>
      @template.part.facts(facts = story.row(), style = "facts values")
      @for(var lookup : story.lookups().entrySet())
        <h3>What the lookup ${lookup.getKey()} found</h3>
        @if(lookup.getValue().isEmpty())
          <p class="empty">It found no version.</p>
        @else
          @template.part.facts(facts = lookup.getValue(), style = "facts values")
        @endif
      @endfor
      @if(!story.results().isEmpty())
        <h3>Where it counts</h3>
        @template.part.table(table = story.results(), label = story.heading() + ": where it counts")
      @endif
      @if(!story.refusals().isEmpty())
        <h3>The windows that refused it</h3>
        @template.part.table(table = story.refusals(), label = story.heading() + ": refusals")
      @endif
    </section>
  @endfor
  @if(page.more() != null)
    <p class="faint">More rows have this id. <code>${page.more()}</code> tells of them all.</p>
  @endif
  @for(var level : page.onward().entrySet())
    <h2>${level.getKey()}</h2>
    @template.part.table(table = level.getValue(), label = level.getKey(), empty = @`There are none: it is pending before that, or was left out.`)
  @endfor
  <h2>Find another event</h2>
  @template.part.form(form = page.search(), id = "search")
`)
