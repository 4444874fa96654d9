#include "kube/pod_spec.h"

#include <cctype>

#include "base/text.h"
#include "kube/runtimes/launch.h"
#include "kube/workload.h"

namespace snug {
namespace {

// What a shell needs to wait for ever, and nothing else.
bool only_waits(std::string_view word) {
  const std::string_view name = word.substr(word.rfind('/') + 1);
  return std::isdigit(static_cast<unsigned char>(word.front())) != 0 ||
         is_one_of(name, {"sh",       "bash", "ash",   "-c",   "--",   "exec", "sleep",
                          "infinity", "inf",  "while", "true", "do",   "done", "tail",
                          "-f",       "null", "trap",  "exit", "TERM", "INT",  "SIGTERM",
                          "SIGINT",   "-e",   "-ec",   "wait", "$!",   "pause"});
}

bool names_spare_room(const std::string& name) {
  static constexpr Word kWords[] = {"*overprovision*", "*placeholder*", "*balloon*",
                                    "*headroom*",      "*reserv*",      "*spare*"};
  return fits_any(kWords, letters_of(name));
}

// The command may be in the image, and then only the pod's names and priority tell.
bool is_declared(const Inventory& inventory, const Workload& workload) {
  const std::string& priority = workload.spec.placement.priority_class;
  const bool gives_way =
      workload.spec.has_negative_priority || has(inventory.negative_priority_classes, priority);
  const bool by_name = names_spare_room(workload.key.name);
  const bool by_class = names_spare_room(priority);
  return (gives_way && (by_name || by_class)) || (by_name && by_class);
}

}  // namespace

Idling read_idling(const Doc& container) {
  static constexpr Word kImages[] = {"pause", "pause-*", "*-pause", "ose-pod"};
  if (fits_any(kImages, short_image_name(container["image"].text()))) return Idling::kPauses;
  bool waits = false;
  for (const char* list : {"command", "args"}) {
    for (const Doc& argument : container[list]) {
      for (const std::string_view word : words_of(argument.text())) {
        if (!only_waits(word)) return Idling::kNo;
        waits =
            waits || word.ends_with("sleep") || word.ends_with("tail") || word.ends_with("pause");
      }
    }
  }
  return waits ? Idling::kSleeps : Idling::kNo;
}

void hold_placeholder(const Inventory& inventory, Workload& workload) {
  const bool all_hold_room = is_declared(inventory, workload);
  for (const WorkloadContainer& own : workload.containers) {
    const Container& container = own.container;
    // An init container sleeps to delay the others.
    if (container.role == Role::kInit || (container.idling == Idling::kNo && !all_hold_room))
      continue;
    hold_all(workload.holds, "placeholder",
             "It runs nothing, and exists to hold room for other pods. To hold less, lower its "
             "request by hand.",
             container.name);
  }
}

}  // namespace snug
