#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/doc.h"
#include "base/http/http.h"

namespace snug {

// A collection in the Kubernetes API.
struct ApiResource {
  std::string_view plural;
  std::string_view group_version = "v1";
  std::string_view field_selector;  // These two narrow its lists.
  std::string_view label_selector;

  std::string_view group() const;
  // As RBAC and kubectl write it: "pods", "deployments.apps".
  std::string name() const;
  std::string version_path() const;
  // Of all namespaces, if `ns` is empty.
  std::string path_in(const std::string& ns) const;
};

// Why a read gave nothing.
struct Failure {
  int status = 0;  // HTTP's, if the server refused.
  Error error;

  bool denied() const { return status == 403; }
};

// Reads from an API server, from any thread. A refused login ends the command, and is thrown.
class ApiServer {
 public:
  // More at once would cost more in handshakes than it saves, and crowd the server's queue.
  static constexpr std::size_t kListsAtOnce = 4;

  explicit ApiServer(Endpoint endpoint) : endpoint_(std::move(endpoint)), http_(endpoint_) {}

  const Endpoint& endpoint() const { return endpoint_; }

  // A small document, or null if the server withholds it. Throws if no API server answers.
  Doc discover(const std::string& path, const decltype(HttpRequest::query)& query = {});

  // How many objects there are in all namespaces, from one short page. Nothing if it is withheld.
  std::optional<std::int64_t> count(const ApiResource& resource);

  // Asks for one object, by its name or else the first, only to learn whether that works.
  std::optional<Failure> peek(const ApiResource& resource, const std::string& ns,
                              const std::string& name);

  // One object, by its name.
  std::optional<Failure> get(const ApiResource& resource, const std::string& ns,
                             const std::string& name, Doc& object);

  // Folds each object of `ns` (empty for all) into `result`, page by page. After a failure,
  // `result` is empty.
  template <typename Result, typename Add>
  std::optional<Failure> list(const ApiResource& resource, const std::string& ns, Result& result,
                              const Add& add) {
    return read_list(
        resource, ns, [&](const Doc& item) { add(result, item); }, [&] { result = {}; });
  }

  using OnItem = std::function<void(const Doc&)>;

  // `discard` says that the items so far are not those of a whole list. `version` gets the list's
  // resourceVersion, from which a watch can go on.
  std::optional<Failure> read_list(const ApiResource& resource, const std::string& ns,
                                   const OnItem& on_item, const std::function<void()>& discard,
                                   std::string* version = nullptr);

 private:
  // Gives the resourceVersion.
  std::string read_pages(const ApiResource& resource, const std::string& ns, const OnItem& on_item);

  Endpoint endpoint_;
  HttpClient http_;
};

}  // namespace snug
