#pragma once

#include "cluster/snapshot/fields.h"
#include "cluster/snapshot/snapshot.h"

// History. schema.h has the rules for field numbers.
namespace snug::snapshot {

void describe(auto& archive, Histogram& v) {
  all_fields(archive, v, field<1>(v.buckets), field<2>(v.min), field<3>(v.max), field<4>(v.sum),
             field<5>(v.count));
}

void describe(auto& archive, Day& v) {
  all_fields(archive, v, field<1>(v.index), field<2>(v.cpu), field<3>(v.startup_cpu),
             field<4>(v.memory), field<5>(v.memory_peak), field<6>(v.memory_peak_at),
             field<7>(v.runs), field<8>(v.short_runs));
}

void describe(auto& archive, Period& v) {
  all_fields(archive, v, field<1>(v.start_minute), field<2>(v.minutes),
             field<3>(v.observed_minutes), field<4>(v.cpu_mean), field<5>(v.cpu_peak),
             field<6>(v.memory_peak), field<7>(v.cpu_total), field<8>(v.memory_total),
             field<9>(v.replicas), field<10>(v.cfs_periods), field<11>(v.cfs_throttled));
}

void describe(auto& archive, MemoryMarks& v) {
  all_fields(archive, v, field<1>(v.high_water), field<2>(v.unreclaimable),
             field<3>(v.with_pod_memory), field<4>(v.read_failed));
}

void describe(auto& archive, Summary& v) {
  all_fields(archive, v, field<1>(v.origin), field<2>(v.days), field<3>(v.periods),
             field<4>(v.pods), field<5>(v.last_pods_since), field<6>(v.quietest),
             field<7>(v.busiest), field<8>(v.startup_peak), field<9>(v.kills), field<10>(v.marks),
             field<11>(v.holds));
}

void describe(auto& archive, WorkloadKey& v) {
  all_fields(archive, v, field<1>(v.ns), field<2>(v.name), field<3>(v.kind));
}

void describe(auto& archive, ContainerKey& v) {
  all_fields(archive, v, field<1>(v.workload), field<2>(v.container));
}

void describe(auto& archive, Window& v) {
  all_fields(archive, v, field<1>(v.start), field<2>(v.end));
}

void describe(auto& archive, History& v) {
  all_fields(archive, v, field<1>(v.source), field<2>(v.window), field<3>(v.summaries),
             field<4>(v.failures), field<5>(v.absent_because), field<6>(v.holds));
}

void describe(auto& archive, Hold& v) {
  all_fields(archive, v, field<1>(v.resource), field<2>(v.label), field<3>(v.reason),
             field<4>(v.container));
}

}  // namespace snug::snapshot
