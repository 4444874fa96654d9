#include "serve/tls.h"

#include <fmt/format.h>
#include <gnutls/abstract.h>

#include <array>
#include <atomic>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/system.h"

namespace snug {
namespace {

constexpr std::size_t kLongestCertificateChain = 16;

std::atomic<TlsFiles*> tls_files_in_use = nullptr;

gnutls_datum_t datum_of(std::string& text) {
  return {reinterpret_cast<unsigned char*>(text.data()), static_cast<unsigned>(text.size())};
}

// Only credentials check that the key is the certificate's. Negative if not.
int check_key_pair(const gnutls_datum_t& certificate, const gnutls_datum_t& key) {
  gnutls_certificate_credentials_t credentials = nullptr;
  int code = gnutls_certificate_allocate_credentials(&credentials);
  if (code < 0) return code;
  code = gnutls_certificate_set_x509_key_mem(credentials, &certificate, &key, GNUTLS_X509_FMT_PEM);
  gnutls_certificate_free_credentials(credentials);
  return code;
}

}  // namespace

struct TlsFiles::KeyPair {
  std::array<gnutls_pcert_st, kLongestCertificateChain> chain{};
  unsigned length = 0;
  gnutls_privkey_t key = nullptr;

  KeyPair() = default;
  KeyPair(const KeyPair&) = delete;
  ~KeyPair() {
    for (unsigned i = 0; i < length; ++i) gnutls_pcert_deinit(&chain[i]);
    gnutls_privkey_deinit(key);
  }

  static std::shared_ptr<KeyPair> read(const std::string& certificate_path,
                                       const std::string& key_path) {
    const auto check = [&](int code) {
      if (code >= 0) return;
      std::string why = gnutls_strerror(code);
      if (why.ends_with('.')) why.pop_back();
      throw Error(
          fmt::format("cannot serve TLS with {} and {}: {}", certificate_path, key_path, why),
          "Give a certificate and its own key, both in PEM and with no password");
    };
    std::string certificate_pem = read_file(certificate_path);
    std::string key_pem = read_file(key_path);
    const gnutls_datum_t certificate = datum_of(certificate_pem);
    const gnutls_datum_t secret = datum_of(key_pem);
    check(check_key_pair(certificate, secret));
    auto pair = std::make_shared<KeyPair>();
    unsigned count = kLongestCertificateChain;
    check(gnutls_pcert_list_import_x509_raw(pair->chain.data(), &count, &certificate,
                                            GNUTLS_X509_FMT_PEM, GNUTLS_X509_CRT_LIST_SORT));
    pair->length = count;
    check(gnutls_privkey_init(&pair->key));
    check(gnutls_privkey_import_x509_raw(pair->key, &secret, GNUTLS_X509_FMT_PEM, nullptr, 0));
    return pair;
  }
};

TlsFiles::TlsFiles(std::string certificate_path, std::string key_path, Log log)
    : certificate_path_(std::move(certificate_path)),
      key_path_(std::move(key_path)),
      log_(std::move(log)),
      read_at_(last_changes()),
      pair_(KeyPair::read(certificate_path_, key_path_)) {
  tls_files_in_use = this;
}

TlsFiles::~TlsFiles() { tls_files_in_use = nullptr; }

void* TlsFiles::handshake_callback() {
  gnutls_certificate_retrieve_function2* callback =
      [](gnutls_session_t, const gnutls_datum_t*, int, const gnutls_pk_algorithm_t*, int,
         gnutls_pcert_st** chain, unsigned* length, gnutls_privkey_t* key) {
        // It must outlast the handshake, whatever is renewed meanwhile.
        thread_local std::shared_ptr<KeyPair> pair;
        if (!pair) pair = tls_files_in_use.load()->current();
        *chain = pair->chain.data();
        *length = pair->length;
        *key = pair->key;
        return 0;
      };
  return reinterpret_cast<void*>(callback);
}

TlsFiles::Changes TlsFiles::last_changes() const {
  return {last_change_ns(certificate_path_), last_change_ns(key_path_)};
}

std::shared_ptr<TlsFiles::KeyPair> TlsFiles::current() {
  const std::lock_guard lock(mutex_);
  const Changes changes = last_changes();
  if (std::exchange(read_at_, changes) == changes) return pair_;
  try {
    pair_ = KeyPair::read(certificate_path_, key_path_);
    log_(LogLevel::kInfo, "certificate renewed", Doc::map());
  } catch (const std::exception& error) {
    log_(LogLevel::kWarning, "certificate kept", Doc::map({{"cause", error.what()}}));
  }
  return pair_;
}

}  // namespace snug
