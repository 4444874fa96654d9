#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/pieces.h"

struct z_stream_s;

// A reply waits for its client compressed, which makes a large one some twenty times smaller.
namespace snug {

std::string gzipped(const Pieces& text);

// Gives back what `gzipped` took, a little at a time.
class Gunzipper {
 public:
  explicit Gunzipper(std::string bytes);
  ~Gunzipper();

  // How much of `room` it filled. 0 at the end.
  std::size_t read(std::span<char> room);

 private:
  std::string bytes_;
  std::unique_ptr<z_stream_s> stream_;
};

}  // namespace snug
