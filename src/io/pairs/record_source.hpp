#pragma once

#include <cstdint>
#include <memory>

#include "io/file/input_path.hpp"
#include "io/pairs/source.hpp"

// Sources of pairs of FASTA or FASTQ records.
namespace wavetile::io {

/// Pairs the records of two files by position.
std::unique_ptr<Source> open_record_pairs(const InputPath& queries, const InputPath& targets,
                                          int thread_count, std::int64_t block_bytes = kChunkBytes);

/// Pairs the records of one file: query, target, query, and so on.
std::unique_ptr<Source> open_interleaved(const InputPath& path, int thread_count,
                                         std::int64_t block_bytes = kChunkBytes);

/// Pairs every record of `queries` with the only record of `target`.
std::unique_ptr<Source> open_one_target(const InputPath& queries, const InputPath& target,
                                        int thread_count);

}  // namespace wavetile::io
