#pragma once

#include "support/portable.hpp"

namespace wavetile::cpu {

/// For each score, the end of one long match that an earlier pass over the pair extended. The
/// probe, the forward pass and traceback all extend the same matches, and each costs a branch
/// misprediction unless it is cached.
///
/// No pass reaches further than the exact wavefront, so a cell may be raised to a cached end. That
/// would change band mode's results, so band mode disables the cache.
class ExtensionCache {
 public:
  struct Extension {
    int shift;  ///< As in `wavefront::Diagonals`.
    int end;
  };

  /// Must be called before each pair.
  WT_INLINE void reset(bool enabled) {
    score_count_ = cleared_count_ = 0;
    limit_ = enabled ? kCapacity : 0;
  }

  [[nodiscard]] WT_INLINE bool covers_score(int score) const { return score < score_count_; }
  /// Its `shift` matches no diagonal if nothing is cached for `score`.
  [[nodiscard]] WT_INLINE const Extension& at(int score) const { return extensions_[score]; }

  /// Keeps the furthest extension of each score.
  WT_INLINE void insert_extension(int score, Extension extension) {
    if (score >= limit_) {
      return;
    }
    for (; cleared_count_ <= score; cleared_count_ += kBlock) {
      for (int i = 0; i < kBlock; ++i) {
        extensions_[cleared_count_ + i] = kNone;
      }
    }
    score_count_ = max(score_count_, score + 1);
    extensions_[score] = extension.end > extensions_[score].end ? extension : extensions_[score];
  }

 private:
  /// At higher penalties, long matches are a negligible part of the work.
  static constexpr int kCapacity = 2048;
  static constexpr int kBlock = 32;
  static constexpr Extension kNone{1, 0};  ///< Shifts are even.

  alignas(64) Extension extensions_[kCapacity];
  int score_count_;
  int cleared_count_;
  int limit_;
};

}  // namespace wavetile::cpu
