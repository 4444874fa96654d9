#include "cluster/resize/lease.h"

#include "base/json.h"
#include "cluster/api/api_server.h"
#include "kube/resize_record.h"

namespace snug {
namespace {

constexpr ApiResource kLeases{"leases", "coordination.k8s.io/v1"};
constexpr int kLeaseSeconds = 15;
constexpr std::chrono::seconds kHeldWithoutRenewal(10);

}  // namespace

std::optional<Doc> Lease::read(HttpClient& api_server) const {
  try {
    return parse_json(
        api_server.fetch_json({.path = kLeases.path_in(ns_) + "/" + percent_encode(name_)}),
        "the reply from " + api_server.describe());
  } catch (const HttpError& error) {
    if (error.status() != 404) throw;
    return std::nullopt;
  }
}

bool Lease::write(HttpClient& api_server, Doc lease, const Doc& spec) const {
  const bool is_new = lease.is_null();
  if (is_new) lease = Doc::map({{"metadata", Doc::map({{"name", name_}})}});
  lease.set("spec", spec);
  try {
    api_server.fetch_json(
        {.path = kLeases.path_in(ns_) + (is_new ? "" : "/" + percent_encode(name_)),
         .headers = {"Content-Type: application/json"},
         .body = compact(lease),
         .method = is_new ? "" : "PUT"});
    return true;
  } catch (const HttpError& error) {
    if (error.status() != 409) throw;
    return false;
  }
}

void Lease::renew(HttpClient& api_server) {
  const Clock::time_point began = Clock::now();
  const Doc lease = read(api_server).value_or(Doc());
  const Doc& spec = lease["spec"];
  const Doc* pause = lease["metadata"]["annotations"].find(kResizeSwitch);
  is_paused_ = pause != nullptr && pause->text() != "on";
  if (std::exchange(seen_spec_, compact(spec)) != seen_spec_) seen_since_ = Clock::now();

  const std::string& holder = spec["holderIdentity"].text();
  const std::chrono::seconds length(
      to_count(spec["leaseDurationSeconds"].integer().value_or(kLeaseSeconds)));
  const bool is_ours = holder == identity_;
  if (!is_ours) held_until_ = Clock::time_point();
  if (!is_ours && !holder.empty() && Clock::now() < seen_since_ + length) return;

  const std::string now = format_micro_time(api_server.env().now());
  const std::int64_t changes = spec["leaseTransitions"].integer().value_or(-1) + (is_ours ? 0 : 1);
  if (write(api_server, lease,
            Doc::map({{"holderIdentity", identity_},
                      {"leaseDurationSeconds", kLeaseSeconds},
                      {"acquireTime", is_ours ? spec["acquireTime"].text() : now},
                      {"renewTime", now},
                      {"leaseTransitions", to_count(changes)}}))) {
    held_until_ = began + kHeldWithoutRenewal;
  }
}

void Lease::release(HttpClient& api_server) {
  if (Clock::now() >= held_until_.exchange({})) return;
  const Doc lease = read(api_server).value_or(Doc());
  Doc spec = lease["spec"];
  if (spec["holderIdentity"].text() != identity_) return;
  spec.set("holderIdentity", "");
  write(api_server, lease, spec);
}

}  // namespace snug
