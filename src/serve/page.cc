#include "serve/page.h"

#include "report/format.h"

namespace snug {

WebReply page_reply(const View& view, const WebRequest& request) {
  if (request.path != "/") throw WebError{404, "There is nothing at this path."};
  if (!view.status.answer) throw WebError{503, "The first refresh has not given a result yet."};
  const Format& html = format_named("html");
  return {.content_type = kHtmlType, .body = html.render(view.report(html.shape), {})};
}

}  // namespace snug
