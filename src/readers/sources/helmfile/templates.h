#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/doc.h"
#include "sources/generators/own_files.h"

namespace snug {

// The failure of a template that needs the program.
constexpr std::string_view kNoHelmfile = "there is no helmfile on the PATH to render it";

struct TemplateJob {
  std::string text;
  std::string folder;  // From which it reads files.
  Doc data;            // All that it sees but `.Values`. It has an `Environment`.
};

struct RenderedTemplate {
  std::string text;
  std::string failure;      // A clause about it: "it calls exec". Empty if it was rendered.
  bool is_guessed = false;  // See `GuardedTemplate`.
};

// Renders with the user's own helmfile, unless a template only prints fields. That program never
// sees the repository: it gets guarded templates in a file of snug's, and is stopped by the last
// line of that file, before it would parse a state, start Helm or fetch anything.
std::vector<RenderedTemplate> render_templates(std::span<const TemplateJob> jobs, const Doc& values,
                                               OwnFiles& files);

inline RenderedTemplate render_template(const TemplateJob& job, const Doc& values,
                                        OwnFiles& files) {
  return render_templates({&job, 1}, values, files).front();
}

// Parses what a template gave. A value gets the line that it has in `source`, which starts at
// `first_line`, or else 0. Throws Error.
Doc parse_rendered(const std::string& rendered, std::string_view source, const std::string& file,
                   int first_line = 1);

}  // namespace snug
