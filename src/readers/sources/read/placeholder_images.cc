#include "sources/read/placeholder_images.h"

#include "base/text.h"

namespace snug {
namespace {

bool is_placeholder(std::string_view image) {
  if (image.find_first_of("${<%") != std::string_view::npos) return true;
  const std::string_view name = image.substr(image.rfind('/') + 1);
  if (!contains(name, ":")) return true;
  // "app:IMAGE_TAG", "app:placeholder", and a chart's empty tag.
  const std::string_view tag = name.substr(name.find(':') + 1);
  return tag.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == std::string_view::npos ||
         is_one_of(letters_of(tag), {"placeholder", "replaceme", "changeme"});
}

void forget_in(const Doc& node, PodSpec& pod) {
  for (const Doc& child : node) {
    if (!child.children().empty()) forget_in(child, pod);
    if (std::string_view(child.key()) != "image" || !is_placeholder(child.text())) continue;
    for (Container& container : pod.containers) {
      if (container.image_fingerprint == fingerprint(child.text())) container.image_fingerprint = 0;
    }
  }
}

}  // namespace

void forget_placeholder_images(const Doc& object, Controller& controller) {
  if (!controller.pod_template || controller.meta.is_stored()) return;
  forget_in(object, controller.pod_template->spec);
}

}  // namespace snug
