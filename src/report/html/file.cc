#include <fmt/format.h>

#include "base/text.h"
#include "report/html/markup.h"
#include "report/html/page.h"

namespace snug::html {
namespace {

constexpr std::string_view kStyle =
#include "data/page.css.inc"
    ;
constexpr std::string_view kScript =
#include "data/page.js.inc"
    ;
constexpr std::string_view kScriptSha256 =
#include "data/page.js.sha256.inc"
    ;

// Only our own script may run, and it may ask nobody but the service that sent it.
std::string security_policy(Medium medium) {
  constexpr int kHex = 16;
  std::string digest;
  for (std::size_t at = 0; at < kScriptSha256.size(); at += 2) {
    digest += static_cast<char>(std::stoi(std::string(kScriptSha256.substr(at, 2)), nullptr, kHex));
  }
  return fmt::format(
      "default-src 'none'; script-src 'sha256-{}'; style-src 'unsafe-inline'; img-src data:; "
      "base-uri 'none'; form-action 'none'{}",
      encode_base64(digest), medium == Medium::kServed ? "; connect-src 'self'" : "");
}

}  // namespace

std::string_view script_version() { return kScriptSha256; }

std::string document_around(std::string_view title, std::string_view body, Medium medium) {
  // Without an icon of its own, a browser would ask a server for one.
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{} · snug</title>
<style>
{}</style>
</head>
<body>
{}<script>{}</script>
</body>
</html>
)",
                     security_policy(medium), escaped(title), kStyle, body, kScript);
}

}  // namespace snug::html
