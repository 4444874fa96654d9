#include "report/views/fargate_data.h"

#include <cmath>

#include "base/text.h"
#include "report/views/advice_data.h"
#include "report/views/money.h"
#include "report/views/owner_data.h"

namespace snug {
namespace {

Doc vcpu_of(const std::optional<Total>& size) {
  return size ? Doc(static_cast<double>(size->cpu) / kCore) : Doc();
}

Doc gb_of(const std::optional<Total>& size) {
  return size ? Doc(static_cast<double>(size->memory) / kGi) : Doc();
}

Doc sentences_of(const std::vector<Reason>& reasons) {
  Doc texts = Doc::list();
  for (const Reason& reason : reasons) texts.push(reason.text);
  return texts;
}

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
  return Doc::map({{"vcpu", vcpu_of(offer.size)},
                   {"memory_gb", gb_of(offer.size)},
                   {"containers", std::move(containers)},
                   {"pod_level", pod == Resources{} ? Doc() : resources_document(pod)},
                   {"cautions", is_provisional ? Doc::list() : sentences_of(offer.cautions)},
                   {"withheld", text_or_null(offer.withheld)}});
}

Doc drop_document(const Drop& drop, const Bill& bill) {
  Doc made = offer_document(drop.offer, bill, drop.is_provisional());
  const Total request = drop.offer.is_withheld() ? bill.request : drop.request;
  made.set("cpu_request_millicores", request.cpu);
  made.set("memory_request_bytes", request.memory);
  made.set("monthly_saving", drop.offer.is_withheld() ? Doc() : money_document(drop.saving));
  made.set("usage_allows", drop.usage_allows);
  made.set("usage", text_or_null(drop.usage));
  return made;
}

// The keys that the document and the spreadsheet share.
Doc figures_of(const Bill& bill, const FargateScan& scan) {
  const auto wasted = [&](Resource which) {
    return bill.wasted ? Doc((*bill.wasted)[which]) : Doc();
  };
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
      {"wasted_cpu_millicores", wasted(Resource::kCpu)},
      {"wasted_memory_bytes", wasted(Resource::kMemory)},
      {"monthly_cost", money_document(monthly_of(bill, sum.billed, scan))},
      {"monthly_waste", money_document(monthly_of(bill, sum.wasted, scan))},
      {"finished_pods", sum.finished_pods},
      {"finished_monthly_cost", money_document(scan.monthly(sum.finished_billed))},
  });
}

Doc bill_document(const Bill& bill, const FargateScan& scan) {
  Doc made = figures_of(bill, scan);
  made.set("owner", bill.workload != nullptr ? owner_document(bill.workload->owner) : Doc());
  made.set("fill", bill.fill ? offer_document(*bill.fill, bill) : Doc());
  made.set("drop", bill.drop ? drop_document(*bill.drop, bill) : Doc());
  made.set("notes", sentences_of(bill.notes));
  Doc addon;
  if (bill.addon) {
    Doc snippets = Doc::map();
    for (const Snippet& snippet : bill.addon->snippets) snippets.set(snippet.id, snippet.text);
    addon = Doc::map({{"configuration_values", bill.addon->configuration_values},
                      {"snippets", std::move(snippets)},
                      {"cautions", Doc::list_of(bill.addon->cautions)}});
  }
  made.set("addon", std::move(addon));
  return made;
}

Doc with_total(Doc made, const FargateTotal& total, const FargateScan& scan) {
  const Charges& sum = total.charges;
  const auto if_priced = [&](double amount) { return scan.rates ? money_document(amount) : Doc(); };
  made.set("billed_pods", sum.pods);
  made.set("vcpu", vcpu_of(sum.billed));
  made.set("memory_gb", gb_of(sum.billed));
  made.set("wasted_cpu_millicores", sum.wasted.cpu);
  made.set("wasted_memory_bytes", sum.wasted.memory);
  made.set("monthly_cost", money_document(scan.monthly(sum.billed)));
  made.set("monthly_waste", money_document(scan.monthly(sum.wasted)));
  made.set("finished_pods", sum.finished_pods);
  made.set("finished_monthly_cost", money_document(scan.monthly(sum.finished_billed)));
  made.set("drop_monthly_saving", if_priced(total.drop_saving));
  made.set("allowed_drop_monthly_saving", if_priced(total.allowed_saving));
  made.set("monthly_waste_out_of_reach", money_document(scan.monthly(total.out_of_reach.wasted)));
  made.set("drop_monthly_saving_out_of_reach", if_priced(total.saving_out_of_reach));
  return made;
}

Doc flat_row(const Bill& bill, const FargateScan& scan) {
  Doc row = figures_of(bill, scan);
  const Doc drop = bill.drop ? drop_document(*bill.drop, bill) : Doc();
  for (const std::string key : {"cpu_request_millicores", "memory_request_bytes", "vcpu",
                                "memory_gb", "monthly_saving", "usage_allows"}) {
    row.set("drop_" + key, drop[key]);
  }
  row.set("currency", scan.pricing.currency);
  row.set("notes", join(sentences_of(bill.notes).texts(), " "));
  return row;
}

}  // namespace

Doc fargate_document(const FargateScan& scan) {
  Doc workloads = Doc::list();
  for (const Bill& bill : scan.bills) workloads.push(bill_document(bill, scan));
  Doc namespaces = Doc::list();
  for (const auto& [name, total] : totals_by_namespace(scan)) {
    namespaces.push(with_total(Doc::map({{"namespace", name}}), total, scan));
  }
  Doc cannot_run = Doc::list();
  for (const UnsupportedWorkload& unfit : scan.cannot_run) {
    cannot_run.push(Doc::map({{"namespace", unfit.key.ns},
                              {"kind", unfit.key.kind},
                              {"workload", unfit.key.name},
                              {"reasons", Doc::list_of(unfit.reasons)}}));
  }
  return Doc::map({{"workloads", std::move(workloads)},
                   {"namespaces", std::move(namespaces)},
                   {"totals", with_total(Doc::map(), total_of(scan), scan)},
                   {"cannot_run", std::move(cannot_run)},
                   {"prices", Doc::map({{"currency", scan.pricing.currency},
                                        {"region", text_or_null(scan.region)},
                                        {"vcpu_hour", scan.rates ? Doc(scan.rates->cpu) : Doc()},
                                        {"gb_hour", scan.rates ? Doc(scan.rates->memory) : Doc()},
                                        {"notes", Doc::list_of(scan.pricing.notes)}})}});
}

Table flat_bills(const FargateScan& scan) {
  Doc rows = Doc::list();
  for (const Bill& bill : scan.bills) rows.push(flat_row(bill, scan));
  return table_of(flat_row({}, scan), rows);
}

}  // namespace snug
