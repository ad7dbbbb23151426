#pragma once

#include <cstdint>
#include <filesystem>

namespace wavetile {

/// `available_memory`, from the proc/ and sys/ directories under `root`.
std::int64_t read_available_memory(const std::filesystem::path& root);

}  // namespace wavetile
