#pragma once

#include "config/catalogue.h"
#include "kube/resources.h"

// What a managed service leaves to pods on a node type that has not been seen running. Every
// function takes a type whose size is known.
namespace snug {

// Whose rules set CPU and memory aside for the kubelet and the system.
enum class ManagedService : std::uint8_t { kAks, kAksBefore129, kEks, kGke };

// By the type's provider. One that is none of the three gets GKE's rules, which are the middle way.
ManagedService service_of(const NodeType& type);
// "AKS 1.29+"
std::string_view name_of(ManagedService service);

// The pod limit of a pool that sets none.
int default_max_pods(const NodeType& type);

Total allocatable_of(const NodeType& type, ManagedService service, int max_pods);

// It cannot keep all its vCPUs busy for long.
bool is_burstable(const NodeType& type);

}  // namespace snug
