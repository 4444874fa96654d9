#include "history/prometheus/pod_names.h"

#include <algorithm>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

namespace snug {
namespace {

// Writes how much of `last` stays and what follows that, and makes `last` the name.
void pack(const std::string& name, std::string& last, std::string& packed) {
  const std::size_t shared = std::ranges::mismatch(name, last).in1 - name.begin();
  protozero::add_varint_to_buffer(&packed, shared);
  protozero::add_varint_to_buffer(&packed, name.size() - shared);
  packed.append(name, shared);
  last = name;
}

void unpack(const char*& at, const char* end, std::string& name) {
  name.resize(protozero::decode_varint(&at, end));
  const std::size_t added = protozero::decode_varint(&at, end);
  name.append(at, added);
  at += added;
}

}  // namespace

void PodNames::insert(const std::set<PodContainer>& more) {
  PodNames merged;
  PodContainer last;
  const auto append = [&](const PodContainer& what) {
    pack(what.pod, last.pod, merged.packed_);
    pack(what.container, last.container, merged.packed_);
    ++merged.size_;
  };
  auto next = more.begin();
  for_each([&](const PodContainer& held) {
    while (next != more.end() && *next < held) append(*next++);
    if (next != more.end() && *next == held) ++next;
    append(held);
  });
  std::for_each(next, more.end(), append);
  *this = std::move(merged);
}

void PodNames::for_each(const std::function<void(const PodContainer&)>& visit) const {
  PodContainer what;
  const char* const end = packed_.data() + packed_.size();
  for (const char* at = packed_.data(); at != end;) {
    unpack(at, end, what.pod);
    unpack(at, end, what.container);
    visit(what);
  }
}

}  // namespace snug
