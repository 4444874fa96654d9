#pragma once

#include <string>
#include <vector>

#include "support/pool.h"

// A generated pool as Kubernetes objects. None names a namespace.
namespace snug::testbed {

Doc node_of(const Pool& pool, const PoolMachine& machine, const std::string& name,
            const std::string& zone);

// `kind` is DaemonSet, Deployment, ReplicaSet or StatefulSet.
Doc controller_of(const PoolWorkload& workload, const std::string& kind);
// What owns the workload's pods: a StatefulSet or a ReplicaSet.
std::string owner_kind(const PoolWorkload& workload);
Doc pod_of(const PoolWorkload& workload, int replica);

// The RuntimeClass, and each PersistentVolume with its bound claim.
std::vector<Doc> supporting_objects(const Pool& pool);

// What `snug fit -f` reads: the workloads, their volumes, and one of today's nodes in each zone.
std::string manifests_of(const Pool& pool);

}  // namespace snug::testbed
