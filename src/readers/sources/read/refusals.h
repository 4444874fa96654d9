#pragma once

#include <string>
#include <string_view>

#include "base/doc.h"
#include "base/warnings.h"
#include "kube/object_context.h"
#include "kube/pod_spec.h"

namespace snug {

// The first value with this key, at any depth. Null if there is none.
const Doc* find_key(const Doc& doc, std::string_view key);

// Reports the mistakes in a file's object that would leave a part of it unchecked.
struct Refusals {
  const Doc& object;
  const ObjectContext& context;
  Warnings& warnings;

  void refuse(const Doc& part, const std::string& message) const;
  void report_no_containers(const Meta& meta) const;
  void check_workload(const Meta& meta, const PodSpec& spec) const;
  // For an object that was not read as a workload.
  void check_other() const;
};

}  // namespace snug
