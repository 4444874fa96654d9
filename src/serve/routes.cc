#include "serve/routes.h"

#include "report/format.h"
#include "serve/metrics.h"
#include "serve/page.h"

namespace snug {
namespace {

WebReply document_reply(const View& view) {
  if (!view.status.answer) throw WebError{503, "The first refresh has not given a result yet."};
  const Format& json = format_named("json");
  Report report = view.report(json.shape);
  report.document.set("service", Doc::map({{"as_of", format_rfc3339(view.status.answer->as_of)},
                                           {"age_seconds", view.age()},
                                           {"refresh_failed", !view.status.failure.empty()},
                                           {"failure", text_or_null(view.status.failure)}}));
  return {.content_type = kJsonType, .body = json.render(report, {})};
}

}  // namespace

WebReply Routes::reply_to(const WebRequest& request) {
  const std::string& path = request.path;
  const View view{.status = board_.read(),
                  .generated = options_.loop.request.sample.has_value(),
                  .refresh = options_.loop.refresh,
                  .now = options_.loop.env.now()};
  if (path == "/healthz") return {.body = "ok\n"};
  if (path == "/readyz") {
    return view.status.answer ? WebReply{.body = "ok\n"}
                              : WebReply{.status = 503, .body = "not ready\n"};
  }
  if (path == "/metrics") {
    return {.content_type = kMetricsType, .body = metrics_text(view, options_.version)};
  }
  if (path == "/api/v1/report") return document_reply(view);
  if (path == "/" || path.starts_with("/page/")) return page_reply(view, request);
  throw WebError{404, "There is nothing at this path."};
}

}  // namespace snug
