#include "base/text.h"
#include "report/views/advice.h"
#include "report/views/jobs.h"

namespace snug {
namespace {

// What is `suggested` is safe to apply, so a provisional offer has today's numbers there.
Doc offer_document(const Offer& offer, const Bill& bill, bool is_provisional = false) {
  const PodSpec& safe = is_provisional ? bill.spec : offer.spec;
  Doc containers = Doc::list();
  for (const Container& container : offer.spec.containers) {
    containers.push(Doc::map(
        {{"container", container.name},
         {"role", name_of(container.role)},
         {"injected", has(bill.injected, container.name)},
         {"current", resources_document(bill.spec.find(container.name)->resources)},
         {"suggested", resources_document(safe.find(container.name)->resources)},
         {"provisional", is_provisional ? resources_document(container.resources) : Doc()}}));
  }
  const Resources& pod = safe.pod_level;
  return Doc::map(
      {{"vcpu", vcpu_of(offer.size)},
       {"memory_gb", gb_of(offer.size)},
       {"containers", std::move(containers)},
       {"pod_level", pod == Resources{} ? Doc() : resources_document(pod)},
       {"cautions", is_provisional ? Doc::list() : Doc::list_of(sentences_of(offer.cautions))},
       {"withheld", text_or_null(offer.withheld)}});
}

Doc drop_document(const Drop& drop, const Bill& bill) {
  const DropEffect effect = drop_effect(bill);
  return with(offer_document(drop.offer, bill, drop.is_provisional()),
              {{"cpu_request_millicores", effect.request.cpu},
               {"memory_request_bytes", effect.request.memory},
               {"monthly_saving", settled(effect.saving)},
               {"usage_allows", effect.usage_allows},
               {"usage", text_or_null(drop.usage)}});
}

// The keys that the document and the spreadsheet share.
Doc figures_of(const Bill& bill, const FargateScan& scan) {
  const Charges& sum = bill.charges;
  return Doc::map({
      {"namespace", bill.key.ns},
      {"kind", bill.key.kind},
      {"workload", bill.key.name},
      {"replicas", bill.replicas},
      {"billed_pods", sum.pods},
      {"what_if", bill.what_if},
      {"cpu_request_millicores", bill.request.cpu},
      {"memory_request_bytes", bill.request.memory},
      {"vcpu", vcpu_of(bill.size)},
      {"memory_gb", gb_of(bill.size)},
      {"size_from", bill.annotated ? "annotation" : "calculation"},
      {"calculated_vcpu", vcpu_of(bill.calculated)},
      {"calculated_memory_gb", gb_of(bill.calculated)},
      {"wasted_cpu_millicores", amount_in(bill.wasted, Resource::kCpu)},
      {"wasted_memory_bytes", amount_in(bill.wasted, Resource::kMemory)},
      {"monthly_cost", settled(monthly_of(bill, sum.billed, scan))},
      {"monthly_waste", settled(monthly_of(bill, sum.wasted, scan))},
      {"finished_pods", sum.finished_pods},
      {"finished_monthly_cost", settled(scan.monthly(sum.finished_billed))},
  });
}

Doc addon_document(const AddonUpdate& addon) {
  return Doc::map({{"configuration_values", addon.configuration_values},
                   {"snippets", snippets_document(addon.snippets)},
                   {"cautions", Doc::list_of(addon.cautions)}});
}

Doc bill_document(const Bill& bill, const FargateScan& scan) {
  return with(figures_of(bill, scan),
              {{"owner", bill.workload != nullptr ? owner_document(bill.workload->owner) : Doc()},
               {"fill", bill.fill ? offer_document(*bill.fill, bill) : Doc()},
               {"drop", bill.drop ? drop_document(*bill.drop, bill) : Doc()},
               {"notes", Doc::list_of(sentences_of(bill.notes))},
               {"addon", bill.addon ? addon_document(*bill.addon) : Doc()}});
}

Doc flat_row(const Bill& bill, const FargateScan& scan) {
  const DropEffect drop = drop_effect(bill);
  const auto size = bill.drop ? std::optional(bill.drop->offer.size) : std::nullopt;
  return with(figures_of(bill, scan), {{"drop_cpu_request_millicores", drop.request.cpu},
                                       {"drop_memory_request_bytes", drop.request.memory},
                                       {"drop_vcpu", vcpu_of(size)},
                                       {"drop_memory_gb", gb_of(size)},
                                       {"drop_monthly_saving", settled(drop.saving)},
                                       {"drop_usage_allows", drop.usage_allows},
                                       {"currency", scan.pricing.currency},
                                       {"notes", join(sentences_of(bill.notes), " ")}});
}

}  // namespace

Doc vcpu_of(const std::optional<Total>& size) {
  return size ? Doc(static_cast<double>(size->cpu) / kCore) : Doc();
}

Doc gb_of(const std::optional<Total>& size) {
  return size ? Doc(static_cast<double>(size->memory) / kGi) : Doc();
}

LazyList bill_entries(const FargateScan& scan) {
  return lazy_list_of(scan.bills, [&](const Bill& bill) { return bill_document(bill, scan); });
}

Doc fargate_total_document(const FargateCost& cost, Doc keys) {
  const Charges& sum = cost.charges;
  return with(std::move(keys),
              {{"billed_pods", sum.pods},
               {"vcpu", vcpu_of(sum.billed)},
               {"memory_gb", gb_of(sum.billed)},
               {"wasted_cpu_millicores", sum.wasted.cpu},
               {"wasted_memory_bytes", sum.wasted.memory},
               {"monthly_cost", settled(cost.billed)},
               {"monthly_waste", settled(cost.wasted)},
               {"finished_pods", sum.finished_pods},
               {"finished_monthly_cost", settled(cost.finished)},
               {"drop_monthly_saving", settled(cost.drop_saving)},
               {"allowed_drop_monthly_saving", settled(cost.allowed_saving)},
               {"monthly_waste_out_of_reach", settled(cost.waste_out_of_reach)},
               {"drop_monthly_saving_out_of_reach", settled(cost.saving_out_of_reach)}});
}

Doc namespaces_document(const FargateScan& scan) {
  return list_of(totals_by_namespace(scan), [&](const auto& one) {
    return fargate_total_document(cost_of(one.second, scan), Doc::map({{"namespace", one.first}}));
  });
}

Doc unfit_document(const UnsupportedWorkload& unfit) {
  return with(about(unfit.key), {{"reasons", Doc::list_of(unfit.reasons)}});
}

Doc prices_document(const FargateScan& scan) {
  return Doc::map({{"currency", scan.pricing.currency},
                   {"region", text_or_null(scan.region)},
                   {"vcpu_hour", scan.rates ? Doc(scan.rates->cpu) : Doc()},
                   {"gb_hour", scan.rates ? Doc(scan.rates->memory) : Doc()},
                   {"notes", Doc::list_of(scan.pricing.notes)}});
}

Table flat_bills(const FargateScan& scan) {
  return table_of(flat_row({}, scan),
                  list_of(scan.bills, [&](const Bill& bill) { return flat_row(bill, scan); }));
}

}  // namespace snug
