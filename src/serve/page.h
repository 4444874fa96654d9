#pragma once

#include "serve/http.h"
#include "serve/view.h"

namespace snug {

// Answers `/` and every path under `/page/`, from any thread, also before there is an answer. It
// may throw a WebError. The server compresses the reply and adds the security headers.
WebReply page_reply(const View& view, const WebRequest& request);

}  // namespace snug
