// `aws_eks_addon`, and the add-ons that modules for EKS take.

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "sources/terraform/reading.h"

namespace snug::tf {
namespace {

// No rule and no fix looks at these.
bool is_beside_the_point(const Path& path) {
  return !path.empty() && is_one_of(path.front().key, {"corefile", "podAnnotations", "podLabels",
                                                       "nodeSelector", "tolerations", "service"});
}

const Value& name_of_addon(const Value& arguments) {
  return arguments[arguments["addon_name"].is_null() ? "name" : "addon_name"];
}

void list_other_addon(const Subject& subject, const Value& arguments, const std::string& name,
                      ParsedInput& parsed) {
  if (!contains(compact(doc_of(arguments["configuration_values"])), "\"resources\"")) return;
  InputRecord& record = parsed.parts.emplace_back(subject.record_of(arguments, name));
  record.fall_to(InputRecord::Status::kUnread,
                 "Its values set resources, and of EKS's add-ons snug knows only CoreDNS.",
                 "Read what runs with --context, and no -f.");
}

}  // namespace

void read_addon(const Subject& subject, const Path& place, ParsedInput& parsed) {
  const Value& view = subject.declaration.view;
  const Value& arguments = view.at(place);
  const Value& named = name_of_addon(arguments);
  const std::string name = named.is_scalar() ? named.text
                           : place.empty()   ? subject.declaration.label()
                                             : place.back().key;
  const Value& values = arguments["configuration_values"];
  if (arguments.is_null()) return;
  if (named.is_unknown() || (arguments.is_unknown() && (place.size() < 2 || name == "coredns"))) {
    const std::string cause = cause_of(named.is_unknown() ? named : arguments);
    return parsed.parts.push_back(subject.unread(arguments, name, cause));
  }
  if (name != "coredns") return list_other_addon(subject, arguments, name, parsed);

  const Origin origin = subject.origin_of(arguments);
  const std::string file = values.spot.file != nullptr ? values.spot.file->path : origin.file;
  std::string cause;
  Locator locator(file, nullptr, [&](const Path& path, const Value& value) {
    if (!is_beside_the_point(path)) cause = cause_of(value);
    return false;
  });
  const Doc known = locator.located(values, file == origin.file ? origin.line : 0);
  if (known.is_scalar() && cause.empty()) cause = kBrokenYaml;
  if (!cause.empty()) return parsed.parts.push_back(subject.unread(arguments, name, cause));
  parsed.parts.push_back(subject.record_of(arguments, name));
  parsed.parts.back().ns = "kube-system";
  parsed.addons.push_back({.values = known.is_map() ? known : Doc::map(),
                           .origin = {file},
                           .version = parse_addon_version(arguments["addon_version"].known_text()),
                           .cluster = view["cluster_name"].known_text(),
                           .deployment = {.kind = "Deployment",
                                          .ns = "kube-system",
                                          .name = "coredns",
                                          .origin = origin,
                                          .bundle = subject.context.bundle}});
}

}  // namespace snug::tf
