#include "support/certificate.h"

#include "base/os/files.h"
#include "support/programs.h"
#include "support/temp_folder.h"

namespace snug {

Certificate make_certificate(const std::string& subject, const std::string& alternative_names) {
  const TempFolder folder;
  std::string pem =
      output_of({"openssl", "req", "-x509", "-nodes", "-days", "2", "-newkey", "ec", "-pkeyopt",
                 "ec_paramgen_curve:prime256v1", "-subj", subject, "-addext",
                 "subjectAltName=" + alternative_names, "-keyout", folder.path("key")});
  return {std::move(pem), read_file(folder.path("key"))};
}

}  // namespace snug
