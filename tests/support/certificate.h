#pragma once

#include <string>

namespace snug {

// Self-signed, so `pem` is also the authority that vouches for it. Good for a server or a client.
struct Certificate {
  std::string pem;
  std::string key_pem;
};

// To Kubernetes, a subject's CN is the user and its O the group.
Certificate make_certificate(const std::string& subject = "/CN=test",
                             const std::string& alternative_names = "IP:127.0.0.1");

}  // namespace snug
