#pragma once

#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

namespace snug {

// A list whose copies share their items until one of them is changed.
template <typename Item>
class SharedList {
 public:
  using Items = std::vector<Item>;

  SharedList() = default;
  SharedList(Items items) {
    if (!items.empty()) items_ = std::make_shared<Items>(std::move(items));
  }
  SharedList(std::initializer_list<Item> items) : SharedList(Items(items)) {}

  const Items& items() const {
    static const Items none;
    return items_ ? *items_ : none;
  }
  operator const Items&() const { return items(); }
  auto begin() const { return items().begin(); }
  auto end() const { return items().end(); }
  bool empty() const { return items().empty(); }
  std::size_t size() const { return items().size(); }

  // Its own items. Do not keep them past a copy of the list.
  Items& edit() {
    if (!items_ || items_.use_count() > 1) items_ = std::make_shared<Items>(items());
    return *items_;
  }
  void push_back(Item item) { edit().push_back(std::move(item)); }
  void emplace_back(auto&&... parts) {
    edit().emplace_back(std::forward<decltype(parts)>(parts)...);
  }

  // Gives up its own items for the other's, if they are the same.
  void share_with(const SharedList& other) {
    if (*this == other) items_ = other.items_;
  }

  bool operator==(const SharedList& other) const {
    return items_ == other.items_ || items() == other.items();
  }

 private:
  std::shared_ptr<Items> items_;
};

}  // namespace snug
