#pragma once

#include "engine/narrowing.h"

// What `confined` takes out of the text that it keeps. None of it changes a number.
namespace snug {

// A manager in another namespace keeps its kind and its reach, and loses its name and sources.
Owner owner_as_seen(const Owner& owner, const Namespaces& visible);

// Takes out where its objects and its history were read.
void redact(ClusterState& part);

// Rewrites the sentences that quote what the whole cluster's read or nodes showed, and gives the
// rows the owners of the part's workloads.
void redact(Analysis& part, const ClusterState& whole);

}  // namespace snug
