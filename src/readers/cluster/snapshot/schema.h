#pragma once

#include "cluster/snapshot/fields.h"
#include "cluster/snapshot/schema/history.h"
#include "cluster/snapshot/schema/objects.h"
#include "cluster/snapshot/snapshot.h"

// The file's format: each type's members and their protobuf field numbers, for both reading and
// writing. A member that is missing here fails to compile. Give a new one the next number; a file
// without it leaves it at its default. Never change or reuse a number, and never reorder an enum.
// What later code must be able to trust about a value goes in checks.h.
namespace snug::snapshot {

template <typename Value>
void describe(auto& archive, PerResource<Value>& v) {
  for (const Resource which : kResources) archive.visit(static_cast<int>(which) + 1, v[which]);
}

template <typename Value>
void describe(auto& archive, Shared<Value>& v) {
  all_fields(archive, v, field<1>(v.id), field<2>(v.value));
}

// As the entry of a protobuf map.
template <typename Key, typename Value>
void describe(auto& archive, std::pair<Key, Value>& v) {
  archive.visit(1, v.first);
  archive.visit(2, v.second);
}

// The whole.

void describe(auto& archive, Scope& v) {
  all_fields(archive, v, field<1>(v.namespaces), field<2>(v.labels), field<3>(v.pool),
             field<4>(v.workloads));
}

void describe(auto& archive, Warnings& v) {
  all_fields(archive, v, field<1>(v.messages), field<2>(v.incomplete));
}

void describe(auto& archive, Snapshot& v) {
  all_fields(archive, v, field<1>(v.taken_at), field<2>(v.context), field<3>(v.scope),
             field<4>(v.has_objects), field<5>(v.inventory), field<6>(v.object_warnings),
             field<7>(v.history), field<8>(v.history_of), field<9>(v.history_warnings));
}

}  // namespace snug::snapshot
