#include "history/prometheus/matrix_reply.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include <algorithm>
#include "base/json.h"
#include "base/text.h"

namespace snug {

void ask_for_samples(const PrometheusApi& api, const std::string& path, QueryParameters parameters,
                     const std::function<void(const Doc&, std::span<Sample>)>& on_series) {
  for (const auto& own : api.backend().for_raw_samples) {
    const auto overrides = [&](const auto& given) { return given.first == own.first; };
    if (std::ranges::none_of(parameters, overrides)) parameters.push_back(own);
  }
  thread_local MatrixReply reply;  // Its buffers are large, and serve the next query too.
  api.fetch(path, parameters, reply);
  api.require_whole(reply.envelope());
  const Doc& data = reply.envelope()["data"];
  const bool is_empty = data["result"].is_list() && data["result"].children().empty();
  if (data["resultType"].text() != "matrix" && !is_empty) {
    throw Error(api.describe() + " answered a query with something other than samples",
                "Check the server and any proxy in front of it, and try again");
  }
  for (const Doc& series : data["result"]) {
    const std::span<Sample> samples = reply.samples_of(series);
    if (!samples.empty()) on_series(series["metric"], samples);
  }
}

namespace {

// A request is for about 100,000 samples. One that brings more than this is halved.
constexpr std::size_t kMaxSamples = 8'000'000;
constexpr std::size_t kMaxOutlineBytes = 64 << 20;
constexpr std::size_t kMaxPairBytes = 1000;
// {"data":{"result":[{"values":
constexpr int kSeriesDepth = 4;
constexpr std::string_view kPairsKey = R"("values":)";

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

[[noreturn]] void refuse_pair() { throw DamagedReply("a sample is not a time and a value"); }

// Their value, if all eight bytes are digits. Pairs, then fours, are joined in one word.
inline std::optional<std::uint64_t> eight_digits(const char* text) {
  if constexpr (std::endian::native != std::endian::little) return std::nullopt;
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  word ^= '0' * kEachByte;
  if (((word | (word + 6 * kEachByte)) & 0xF0 * kEachByte) != 0) return std::nullopt;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return (word * 10'000 + (word >> 32)) & 0xFFFFFFFF;
}

// A counter has up to 17 digits, which a double cannot hold and x86's long double can. Rounding
// twice goes wrong only where the first result lies halfway between two doubles.
inline std::optional<double> wide_quotient(std::uint64_t digits, double power) {
  if constexpr (std::numeric_limits<long double>::digits != 64) return std::nullopt;
  const long double wide = static_cast<long double>(digits) / power;
  const auto nearest = static_cast<double>(wide);
  const long double mirrored = wide + (wide - nearest);
  if (wide != nearest && static_cast<double>(mirrored) == mirrored) return std::nullopt;
  return nearest;
}

// Reads text that ends in ']', at which every step stops, so none needs to look for the end.
struct PairReader {
  const char* at;
  const char* end;

  void skip_spaces() {
    while (is_space(*at)) ++at;
  }

  void expect(char c) {
    if (*at != c) [[unlikely]] {
      skip_spaces();
      if (*at != c) refuse_pair();
    }
    ++at;
  }

  void read_digits(std::uint64_t& number) {
    if (const auto eight = end - at > 8 ? eight_digits(at) : std::nullopt) {
      number = number * 100'000'000 + *eight;
      at += 8;
    }
    for (unsigned digit = 0; (digit = static_cast<unsigned>(*at - '0')) < 10; ++at) {
      number = number * 10 + digit;
    }
  }

  // Up to 15 digits and their power of ten are exact as doubles, so one division rounds rightly.
  double read_number() {
    static constexpr double kPowers[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                         1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    const char* const start = at;
    std::uint64_t digits = 0;
    read_digits(digits);
    std::ptrdiff_t decimals = 0;
    if (*at == '.') {
      const char* const point = ++at;
      read_digits(digits);
      decimals = at - point;
    }
    const bool is_plain = at != start && (*at == '"' || *at == ',');
    if (is_plain && at - start <= 15) [[likely]] {
      const auto whole = static_cast<double>(static_cast<std::int64_t>(digits));
      return decimals == 0 ? whole : whole / kPowers[decimals];
    }
    if (is_plain && at - start <= 19) {
      if (const auto number = wide_quotient(digits, kPowers[decimals])) return *number;
    }
    std::string_view rest(start, end);
    const auto number = take_number(rest);
    if (!number) refuse_pair();
    at = rest.data();
    return *number;
  }

  Sample read_pair() {
    expect('[');
    skip_spaces();
    const double seconds = read_number();
    if (std::isnan(seconds) || seconds < 0 || seconds >= 1e12) refuse_pair();
    expect(',');
    expect('"');
    const double value = read_number();
    expect('"');
    expect(']');
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative.
    return {static_cast<std::int64_t>(seconds * 1000 + 0.5), value};
  }
};

}  // namespace

void MatrixReply::begin(std::string_view /*content_type*/) {
  pending_.clear();
  outline_.clear();
  samples_.clear();
  ends_.clear();
  depth_ = 0;
  in_string_ = escaped_ = in_pairs_ = false;
}

void MatrixReply::receive(std::string_view bytes) {
  if (!pending_.empty()) {
    const std::size_t close = bytes.find(']');
    const std::size_t rest = close == std::string_view::npos ? bytes.size() : close + 1;
    pending_ += bytes.substr(0, rest);
    pending_ = std::string(read(pending_));
    bytes.remove_prefix(rest);
  }
  pending_ += read(bytes);
  if (pending_.size() > kMaxPairBytes) refuse_pair();
  if (samples_.size() > kMaxSamples || outline_.size() > kMaxOutlineBytes) {
    throw HttpError(200, "the answer to a query is too large", "Check the server's scrape jobs");
  }
}

void MatrixReply::finish() {
  if (depth_ != 0 || outline_.empty()) throw DamagedReply("the JSON is cut short");
  try {
    envelope_ = parse_json(outline_, "");
  } catch (const Error&) {
    throw DamagedReply("it is not valid JSON");
  }
}

std::span<Sample> MatrixReply::samples_of(const Doc& series) {
  const double index = series["values"].number().value_or(-1);
  if (index < 0 || index >= static_cast<double>(ends_.size())) return {};
  const auto i = static_cast<std::size_t>(index);
  return std::span(samples_).first(ends_[i]).subspan(i == 0 ? 0 : ends_[i - 1]);
}

std::string_view MatrixReply::read(std::string_view bytes) {
  while (!bytes.empty()) {
    if (!in_pairs_) bytes = read_outline(bytes);
    bytes = read_pairs(bytes);
    if (in_pairs_) break;
  }
  return bytes;
}

std::string_view MatrixReply::read_outline(std::string_view bytes) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char c = bytes[i];
    if (in_string_) {
      in_string_ = escaped_ || c != '"';
      escaped_ = !escaped_ && c == '\\';
    } else if (is_space(c)) {
      continue;
    } else if (outline_.empty() && c != '{') {
      throw DamagedReply("it is not JSON but other text, perhaps a login page");
    } else if (c == '[' && depth_ == kSeriesDepth && outline_.ends_with(kPairsKey)) {
      outline_ += std::to_string(ends_.size());
      in_pairs_ = true;
      return bytes.substr(i + 1);
    } else {
      in_string_ = c == '"';
      if (c == '{' || c == '[') ++depth_;
      if (c == '}' || c == ']') --depth_;
    }
    outline_ += c;
  }
  return {};
}

std::string_view MatrixReply::read_pairs(std::string_view bytes) {
  PairReader reader{bytes.data(), bytes.data() + (bytes.rfind(']') + 1)};
  while (reader.at != reader.end) {
    if (*reader.at == ',') ++reader.at;
    reader.skip_spaces();
    if (*reader.at == ']') {
      ++reader.at;
      ends_.push_back(samples_.size());
      in_pairs_ = false;
      break;
    }
    if (*reader.at != ',') samples_.push_back(reader.read_pair());
  }
  return bytes.substr(static_cast<std::size_t>(reader.at - bytes.data()));
}

}  // namespace snug
