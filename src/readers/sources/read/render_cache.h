#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace snug {

struct ManifestOptions;
class ScratchCopy;

// What Helm, kustomize and the generators have printed in this run. Any thread may use it.
class RenderCache {
 public:
  // Calls `render` once for each key. An Error that it throws is thrown to every caller.
  std::string output_for(const std::string& key, const std::function<std::string()>& render);
  // The one copy of the repository at this real path, for trials of --render.
  std::shared_ptr<ScratchCopy> copy_of(const std::string& root);

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_future<std::string>> outputs_;
  std::map<std::string, std::shared_ptr<ScratchCopy>> copies_;
};

// Through the options' cache, if they have one. `key` says what is run, and `files` are the real
// paths that it reads: an edit of one of them renders it again.
std::string render_once(const ManifestOptions& options, std::string key,
                        const std::set<std::string>& files,
                        const std::function<std::string()>& render);

}  // namespace snug
