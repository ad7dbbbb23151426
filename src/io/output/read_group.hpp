#pragma once

#include <string>
#include <string_view>

namespace wavetile::io {

struct ReadGroup {
  /// Takes an `@RG` header line, in which `\t` may stand for a tab. Throws `OptionError`.
  explicit ReadGroup(std::string_view text);

  std::string line;
  std::string id;
};

}  // namespace wavetile::io
