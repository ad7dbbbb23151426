#pragma once

#include <string>
#include <vector>

#include "cli/settings.hpp"
#include "io/file/errors.hpp"

// What can be learnt from the files that the command line names, without parsing them.
namespace wavetile::cli {

/// One entry for each time that a file is opened as a separate input.
std::vector<std::string> list_input_paths(const Settings& settings);

/// Throws `OptionError` if a file would be both read and written, written twice, or if one pipe
/// would be read as two inputs.
void validate_file_paths(const Settings& settings);

/// Whether the sizes of the inputs show that a GPU will be needed.
bool is_large_input(const Settings& settings);

/// `error`, with a note if the input that it names is a corrupt compressed file.
io::ReadError add_likely_cause(const Settings& settings, const io::ReadError& error);

}  // namespace wavetile::cli
