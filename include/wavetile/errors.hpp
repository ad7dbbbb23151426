#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#include "wavetile/export.hpp"

namespace wavetile {

/// The base of every error that the library reports.
class WAVETILE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option is out of range or contradicts another.
class WAVETILE_API OptionError : public Error {
 public:
  using Error::Error;
};

/// No usable GPU where one was demanded, or a CUDA call failed.
class WAVETILE_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// One pair cannot be aligned. Its batch gives no results; the aligner stays usable.
class WAVETILE_API PairError : public Error {
 public:
  PairError(std::int64_t pair, std::string cause)
      : Error("pair at index " + std::to_string(pair) + ": " + cause),
        pair_(pair),
        cause_(std::move(cause)) {}

  /// The pair's index in its batch, from 0.
  [[nodiscard]] std::int64_t pair() const { return pair_; }
  /// The message without the index, for callers that name pairs their own way.
  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  std::int64_t pair_;
  std::string cause_;
};

enum class Side : std::uint8_t { query, target };

/// A sequence holds a byte that is no letter, or is longer than `kMaxSequenceLength`.
class WAVETILE_API InputError : public PairError {
 public:
  InputError(std::int64_t pair, Side side, std::int64_t position, std::string cause)
      : PairError(pair, std::move(cause)), side_(side), position_(position) {}

  [[nodiscard]] Side side() const { return side_; }
  /// The index of the first offending byte in that sequence, from 0.
  [[nodiscard]] std::int64_t position() const { return position_; }

 private:
  Side side_;
  std::int64_t position_;
};

/// A pair needs more workspace than is allowed, or its penalty is past the supported range.
class WAVETILE_API LimitError : public PairError {
 public:
  using PairError::PairError;
};

}  // namespace wavetile
