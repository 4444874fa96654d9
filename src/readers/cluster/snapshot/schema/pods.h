#pragma once

#include "cluster/snapshot/fields.h"
#include "cluster/snapshot/snapshot.h"

// Pods, and what happened to them. schema.h has the rules for field numbers.
namespace snug::snapshot {

void describe(auto& archive, ContainerTrouble& v) {
  all_fields(archive, v, field<1>(v.container), field<2>(v.restarts), field<3>(v.oom_killed_at),
             field<4>(v.earlier_oom_killed_at), field<5>(v.only_child_killed),
             field<6>(v.backing_off), field<7>(v.last_start), field<8>(v.last_end));
}

void describe(auto& archive, Pod& v) {
  all_fields(archive, v, field<1>(v.meta), field<2>(v.spec), field<3>(v.node),
             field<4>(v.name_prefix), field<5>(v.finished), field<6>(v.pending),
             field<7>(v.deleting), field<8>(v.troubles), field<9>(v.claims), field<10>(v.eviction),
             field<11>(v.resized_at));
}

void describe(auto& archive, Eviction& v) {
  all_fields(archive, v, field<1>(v.ns), field<2>(v.pod), field<3>(v.at), field<4>(v.shortage));
}

void describe(auto& archive, Kill& v) {
  all_fields(archive, v, field<1>(v.at), field<2>(v.limit), field<3>(v.pod), field<4>(v.of_child),
             field<5>(v.undated));
}

}  // namespace snug::snapshot
