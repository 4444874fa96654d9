#include "config/files/types.h"

#include "base/text.h"
#include "config/rates.h"

namespace snug::policy {
namespace {

Type<Amount> quantity(Resource which) {
  return {Doc::map({{"type", Doc::list({"string", "number"})},
                    {"pattern", "^\\+?[0-9.]+([eE][+-]?[0-9]+|[numkMGTPE]|[KMGTPE]i)?$"},
                    {"minimum", 0}}),
          [which](const Value& value) {
            const bool is_cpu = which == Resource::kCpu;
            const char* example = is_cpu ? "Write it like 250m or 2" : "Write it like 128Mi or 2Gi";
            const Amount amount = parse_amount(which, trim(value.doc.text()));
            if (!(amount >= 0)) throw value.wrong("a quantity", example);
            // To Kubernetes, 128m is a fraction of a byte and 128 is 128 bytes.
            if (!is_cpu && amount > 0 && amount < 1'000'000) {
              throw value.wrong("a megabyte or more", example);
            }
            return amount;
          }};
}

}  // namespace

Type<std::string> text() {
  return {Doc::map({{"type", "string"}, {"minLength", 1}}), [](const Value& value) {
            if (value.doc.type() != Doc::Type::kString || value.doc.text().empty()) {
              throw value.wrong("text", "Give it in quotes");
            }
            return value.doc.text();
          }};
}

Type<std::string> one_of(const std::vector<std::string>& names) {
  return {Doc::map({{"enum", Doc::list_of(names)}}), [names](const Value& value) {
            const std::string& name = value.doc.text();
            if (!has(names, name)) throw value.wrong("a known name", choose_from(name, names));
            return name;
          }};
}

Type<double> price() {
  return {Doc::map({{"type", "number"}, {"exclusiveMinimum", 0}, {"maximum", kHighestPrice}}),
          [](const Value& value) {
            const auto number = value.doc.number();
            if (number > 0 && number <= kHighestPrice) return *number;
            throw value.wrong("a number above zero", "Write it like 0.04, with no unit");
          }};
}

Type<double> share() {
  return {Doc::map({{"type", Doc::list({"string", "number"})},
                    {"pattern", "^[0-9]{1,2}(\\.[0-9]+)? ?%$"},
                    {"minimum", 0},
                    {"exclusiveMaximum", 1}}),
          [](const Value& value) {
            std::string_view written = value.doc.text();
            const bool percent = written.ends_with('%');
            if (percent) written.remove_suffix(1);
            const double part = parse_number(trim(written)).value_or(-1) / (percent ? 100 : 1);
            if (part >= 0 && part < 1) return part;
            throw value.wrong("a share below 100%", "Write it like 10% or 0.1");
          }};
}

Type<Amounts> amounts() {
  return map_of<Amounts>({
      field<Amounts>("cpu", "Such as 250m or 2.", quantity(Resource::kCpu), &Amounts::cpu),
      field<Amounts>("memory", "Such as 128Mi or 2Gi.", quantity(Resource::kMemory),
                     &Amounts::memory),
  });
}

}  // namespace snug::policy
