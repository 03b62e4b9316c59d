@import dev.tidemark.server.page.Frame
@param Frame frame
@param gg.jte.Content body
<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${frame.title()} · Tidemark</title>
  <link rel="stylesheet" href="/assets/pages.css">
  <link rel="icon" href="/assets/icon.svg">
</head>
<body>
<a class="skip" href="#content">Skip to the content</a>
<header>
  <nav aria-label="Pages above this one">
    <a class="home" href="/"><img src="/assets/icon.svg" alt="" width="20" height="20">Tidemark</a>
    @for(var link : frame.trail())
      <span aria-hidden="true">/</span> @template.part.cell(link)
    @endfor
  </nav>
</header>
<main id="content" tabindex="-1">
  <h1>${frame.title()}</h1>
  @if(!frame.glossary().description().isEmpty())
    <p class="prose">${frame.glossary().description()}</p>
  @endif
  ${body}
  @if(!frame.glossary().terms().isEmpty())
    <h2>What the names mean</h2>
    @template.part.table(table = frame.glossary().terms(), label = "Descriptions", empty = @``)
  @endif
</main>
<footer>
  @if(!frame.about().isEmpty())
    <p>${frame.about()}</p>
  @endif
  <p>All times are in UTC.</p>
</footer>
</body>
</html>
