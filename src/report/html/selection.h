#pragma once

#include <array>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/url.h"
#include "report/html/entries.h"

// What a page's address asks for. A saved page has no server, so assets/filter.js and
// assets/table.js do the same in the browser.
namespace snug::html {

// The entries that match the address's filters and search. It points into them.
class Selection {
 public:
  explicit Selection(std::span<const Entry> all, QueryParameters address = {});

  std::span<const Entry> all() const { return all_; }
  const std::vector<const Entry*>& matching() const { return matching_; }
  bool is_filtered() const { return is_filtered_; }
  const std::string& chosen(Tag tag) const { return chosen_[tag]; }

  // Whether something that is about this container, workload or pool belongs with them.
  bool covers(std::string_view cluster, const ContainerKey& subject) const;

  // The rows to show, in the address's order.
  struct Slice {
    std::vector<const Entry*> rows;
    std::size_t first = 0;
  };
  // With no page in the address, it is the page of the last open row.
  Slice slice(std::span<const EntryColumn> columns, std::size_t page_size) const;

 private:
  std::string parameter(std::string_view name) const;
  bool matches(const Entry& entry) const;

  std::span<const Entry> all_;
  QueryParameters address_;
  std::array<std::string, kTagLabels.size()> chosen_;
  std::vector<std::string> words_;
  bool is_filtered_ = false;
  std::vector<const Entry*> matching_;
  std::unordered_set<std::string> ids_;  // Of those, and of their workloads.
};

}  // namespace snug::html
