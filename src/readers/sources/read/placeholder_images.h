#pragma once

#include "kube/controller.h"

namespace snug {

// An image with no tag, or with a variable in it, is filled in at deployment and names no version.
// Such a container of `controller`, which was read from `object`, gets the fingerprint of none.
void forget_placeholder_images(const Doc& object, Controller& controller);

}  // namespace snug
