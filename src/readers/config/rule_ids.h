#pragma once

// The ids of the rules that code outside their own file names, chiefly to fix their findings.
namespace snug::rule_id {

constexpr const char* kCpuRequestMissing = "cpu-request-missing";
constexpr const char* kMemoryRequestMissing = "memory-request-missing";
constexpr const char* kMemoryLimitMissing = "memory-limit-missing";
constexpr const char* kLimitOnly = "limit-only";
constexpr const char* kInitUnbounded = "init-unbounded";

constexpr const char* kCpuLimitSet = "cpu-limit-set";
constexpr const char* kMemoryLimitTight = "memory-limit-tight";
constexpr const char* kRequestAboveLimit = "request-above-limit";
constexpr const char* kQuantityInvalid = "quantity-invalid";
constexpr const char* kQuantitySuspicious = "quantity-suspicious";

constexpr const char* kVpaControlsLimits = "vpa-controls-limits";
constexpr const char* kVpaMaxAllowed = "vpa-max-allowed";
constexpr const char* kHpaWithoutRequest = "hpa-without-request";

constexpr const char* kDnsSpreadSoft = "dns-spread-soft";
constexpr const char* kDnsSingleReplica = "dns-single-replica";
constexpr const char* kDnsAutoscalingOff = "dns-autoscaling-off";
constexpr const char* kDnsPdbMissing = "dns-pdb-missing";
constexpr const char* kDnsRolloutStuck = "dns-rollout-stuck";
constexpr const char* kDnsMemoryLow = "dns-memory-low";
constexpr const char* kDnsAddonUnknownKey = "dns-addon-unknown-key";
constexpr const char* kDnsAddonInvalidValue = "dns-addon-invalid-value";

constexpr const char* kFargateWaste = "fargate-waste";
constexpr const char* kFargateSizeJump = "fargate-size-jump";
constexpr const char* kFargateCpuLimit = "fargate-cpu-limit";

constexpr const char* kSourceUnread = "source-unread";

}  // namespace snug::rule_id
