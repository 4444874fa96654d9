#pragma once

#include <string>

#include "base/doc.h"
#include "base/warnings.h"
#include "kube/object_context.h"
#include "kube/pod_spec.h"

namespace snug {

// Reports the mistakes in a file's object that would leave a part of it unchecked.
struct ObjectChecker {
  const Doc& object;
  const ObjectContext& context;
  Warnings& warnings;

  void refuse(const Doc& part, const std::string& message) const;
  void report_no_containers(const Meta& meta) const;
  void check_workload(const Meta& meta, const PodSpec& spec) const;
  // For an object that was not read as a workload.
  void check_other() const;

 private:
  void check_quantities(const Doc& part) const;
};

}  // namespace snug
