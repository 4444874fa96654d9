#include "sources/terraform/edit/layer_writer.h"

#include <algorithm>

namespace snug::tf {
namespace {

// A null writer stands for a layer of another kind.
using LayerEdits = std::vector<std::pair<const LayerWriter*, std::span<const Edit>>>;

LayerEdits edited_layers(const ReleaseEdits& edits) {
  LayerEdits layers;
  for (std::size_t at = 0; at < edits.by_layer.size(); ++at) {
    if (edits.by_layer[at].empty()) continue;
    layers.emplace_back(edits.release.layers[at].write.target<LayerWriter>(), edits.by_layer[at]);
  }
  return layers;
}

Wish wish_for(const LayerEdits& layers) {
  const LayerWriter& first = *layers.front().first;
  return {first.survey, first.root, first.address, [layers](Doc& view) {
            for (const auto& [writer, edits] : layers) {
              Doc part = value_at(view, writer->place);
              writer->change(part, edits);
              view = edited(view, {writer->place, part});
            }
          }};
}

}  // namespace

void LayerWriter::operator()(std::span<const Edit> edits, Drafts& drafts) const {
  const Wish wish = wish_for({{this, edits}});
  const Answer answer = grant({&wish, 1}, drafts).front();
  if (answer.refusal) throw Error(*answer.refusal);
}

bool ReleaseEdits::are_terraforms() const {
  const LayerEdits layers = edited_layers(*this);
  return !layers.empty() &&
         std::ranges::all_of(layers, [](auto& one) { return one.first != nullptr; });
}

std::vector<Answer> write_together(std::span<const ReleaseEdits> all, Drafts& drafts) {
  std::vector<Wish> wishes;
  for (const ReleaseEdits& edits : all) wishes.push_back(wish_for(edited_layers(edits)));
  return grant(wishes, drafts);
}

}  // namespace snug::tf
