#pragma once

#include <htslib/sam.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "support/byte_buffer.hpp"

namespace wavetile::io {

/// The variable-length parts of a record.
struct BamRecordData {
  std::string_view name;
  std::span<const std::uint32_t> cigar;
  std::string_view bases;           ///< As text.
  const char* qualities = nullptr;  ///< As numbers, one for each base. May be null.
  std::string_view aux;             ///< In BAM's encoding.
};

/// The lengths and the bin of `core` are ignored. Returns a negative status on failure.
[[nodiscard]] inline int set_bam_record(bam1_t& record, const bam1_core_t& core,
                                        const BamRecordData& data) {
  const int status =
      bam_set1(&record, data.name.size(), data.name.data(), core.flag, core.tid, core.pos,
               core.qual, data.cigar.size(), data.cigar.data(), core.mtid, core.mpos, core.isize,
               data.bases.size(), data.bases.data(), data.qualities, data.aux.size());
  if (status >= 0) {
    std::ranges::copy(data.aux, bam_get_aux(&record));  // `bam_set1` reserved the capacity.
    record.l_data += static_cast<int>(data.aux.size());
  }
  return status;
}

/// Appends the record's sequence as text, reverse-complemented if `is_reverse`.
inline void append_bam_bases(const bam1_t& record, bool is_reverse, ByteBuffer& text) {
  constexpr std::string_view kLetters = "=ACMGRSVTWYHKDBN";
  constexpr std::string_view kComplements = "=TGKCYSBAWRDMHVN";
  const std::uint8_t* codes = bam_get_seq(&record);
  const int length = record.core.l_qseq;
  char* out = text.reserve_tail(static_cast<std::size_t>(length));
  for (int i = 0; i < length; ++i) {
    *out++ =
        is_reverse ? kComplements[bam_seqi(codes, length - 1 - i)] : kLetters[bam_seqi(codes, i)];
  }
  text.set_end(out);
}

inline std::size_t get_stored_size(const bam1_t& record) {
  const std::size_t size = sizeof(bam1_t) + static_cast<std::size_t>(record.l_data);
  return (size + alignof(bam1_t) - 1) / alignof(bam1_t) * alignof(bam1_t);
}

/// Stores records one after another, without an allocation for each.
inline void append_bam_record(const bam1_t& record, ByteBuffer& buffer) {
  char* const start = buffer.reserve_tail(get_stored_size(record));
  std::memcpy(start, &record, sizeof(bam1_t));
  std::memcpy(start + sizeof(bam1_t), record.data, static_cast<std::size_t>(record.l_data));
  buffer.set_end(start + get_stored_size(record));
}

/// Removes the first record from `bytes`. The result points into them, and must not be destroyed.
inline bam1_t take_bam_record(std::span<char>& bytes) {
  bam1_t record;
  std::memcpy(&record, bytes.data(), sizeof(bam1_t));
  record.data = reinterpret_cast<std::uint8_t*>(bytes.data() + sizeof(bam1_t));
  record.m_data = static_cast<std::uint32_t>(record.l_data);
  bam_set_mempolicy(&record, BAM_USER_OWNS_STRUCT | BAM_USER_OWNS_DATA);
  bytes = bytes.subspan(get_stored_size(record));
  return record;
}

}  // namespace wavetile::io
