#pragma once

#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

namespace snug {

// A list of large objects, each of which other lists may share until it is changed.
template <typename Object>
class SharedObjects {
  using Pointers = std::vector<std::shared_ptr<const Object>>;

 public:
  using value_type = Object;

  struct const_iterator {
    using iterator_category = std::forward_iterator_tag;
    using value_type = Object;
    using difference_type = std::ptrdiff_t;
    using pointer = const Object*;
    using reference = const Object&;

    Pointers::const_iterator at;

    const Object& operator*() const { return **at; }
    const Object* operator->() const { return at->get(); }
    const_iterator& operator++() {
      ++at;
      return *this;
    }
    const_iterator operator++(int) { return {at++}; }
    bool operator==(const const_iterator&) const = default;
  };

  SharedObjects() = default;
  SharedObjects(std::initializer_list<Object> objects) {
    for (const Object& object : objects) push_back(object);
  }

  const_iterator begin() const { return {all_.begin()}; }
  const_iterator end() const { return {all_.end()}; }
  bool empty() const { return all_.empty(); }
  std::size_t size() const { return all_.size(); }
  const Object& at(std::size_t index) const { return *all_.at(index); }
  const Object& operator[](std::size_t index) const { return *all_[index]; }
  const Object& front() const { return *all_.front(); }
  const Object& back() const { return *all_.back(); }

  // Its own copy, so what pointed at a shared one does not see the change.
  Object& edit(std::size_t index) {
    auto& object = all_.at(index);
    if (object.use_count() > 1) object = std::make_shared<Object>(*object);
    return const_cast<Object&>(*object);
  }
  Object& edit_last() { return edit(size() - 1); }

  Object& push_back(Object object) {
    all_.push_back(std::make_shared<Object>(std::move(object)));
    return edit_last();
  }
  void pop_back() { all_.pop_back(); }
  void erase_if(auto is_unwanted) {
    std::erase_if(all_, [&](const auto& object) { return is_unwanted(*object); });
  }

  // `object` must not have been made const.
  void share(std::shared_ptr<const Object> object) { all_.push_back(std::move(object)); }
  void share(const SharedObjects& more) {
    all_.insert(all_.end(), more.all_.begin(), more.all_.end());
  }

 private:
  Pointers all_;
};

}  // namespace snug
