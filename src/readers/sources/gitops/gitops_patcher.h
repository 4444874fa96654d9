#pragma once

#include "sources/edit/patcher.h"

namespace snug {

// Edits the inline values of Argo CD's Applications and Flux's HelmReleases.
Patcher gitops_patcher();

}  // namespace snug
