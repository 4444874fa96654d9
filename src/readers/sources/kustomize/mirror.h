#pragma once

#include <map>
#include <string>

#include "sources/edit/drafts.h"
#include "sources/kustomize/build.h"
#include "sources/kustomize/kustomization.h"

namespace snug {

// By group, kind, namespace and name. Their files are real paths.
using KustomizedObjects = std::map<std::string, KustomizedObject>;

// What a kustomization builds once the drafts are written. It is built in a private copy of the
// files that it reads. Throws Error.
KustomizedObjects build_with_drafts(const Kustomization& kustomization, const Drafts& drafts);

}  // namespace snug
