#include "sources/read/render_cache.h"

#include "sources/generators/scratch_copy.h"
#include "sources/read/manifests.h"

namespace snug {

std::string RenderCache::output_for(const std::string& key,
                                    const std::function<std::string()>& render) {
  std::packaged_task<std::string()> task(render);
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = outputs_.try_emplace(key, task.get_future());
  const std::shared_future<std::string> output = entry->second;
  lock.unlock();
  if (is_new) task();
  return output.get();
}

std::shared_ptr<ScratchCopy> RenderCache::copy_of(const std::string& root) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<ScratchCopy>& copy = copies_[root];
  if (!copy) copy = std::make_shared<ScratchCopy>(root);
  return copy;
}

std::string render_once(const ManifestOptions& options, std::string key,
                        const std::set<std::string>& files,
                        const std::function<std::string()>& render) {
  if (!options.cache) return render();
  for (const auto& [file, text] : options.edits()) {
    if (!files.contains(file)) continue;
    key.append(1, '\0').append(file).append(1, '\0').append(text);
  }
  return options.cache->output_for(key, render);
}

}  // namespace snug
