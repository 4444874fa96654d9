#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/os/log.h"

namespace snug {

// A certificate chain and its key, from PEM files that may be renewed. GnuTLS passes its callback
// nothing of ours, so a process has one at a time.
class TlsFiles {
 public:
  // Throws Error.
  TlsFiles(std::string certificate_path, std::string key_path, Log log);
  ~TlsFiles();

  // For MHD_OPTION_HTTPS_CERT_CALLBACK, with a thread for each connection.
  static void* handshake_callback();

 private:
  struct KeyPair;
  using Changes = std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>>;

  Changes last_changes() const;
  // While the files are no pair, as in the middle of a renewal, it is the last good one.
  std::shared_ptr<KeyPair> current();

  std::string certificate_path_;
  std::string key_path_;
  Log log_;
  std::mutex mutex_;
  Changes read_at_;
  std::shared_ptr<KeyPair> pair_;
};

}  // namespace snug
