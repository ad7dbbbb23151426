#include "io/pairs/mapping_lookup.hpp"

namespace wavetile::io {

Fetch plan_target_fetch(const Mapping& mapping, const SequenceIndex& targets,
                        std::size_t previous_id) {
  const auto id = targets.dictionary().find(mapping.target_name, previous_id);
  if (!id) {
    throw mapping.make_error("the target '" + std::string(mapping.target_name) + "' is not in " +
                             targets.name());
  }
  validate_length(mapping, Side::target, targets.dictionary().length(*id), targets.name());
  return {*id, Field::bases, mapping.target_context};
}

void validate_length(const Mapping& mapping, Side side, std::int64_t length,
                     const std::string& file) {
  const bool is_query = side == Side::query;
  const std::int64_t stated_length = is_query ? mapping.query_length : mapping.target_length;
  if (stated_length != length) {
    throw mapping.make_error((is_query ? "the query '" : "the target '") +
                             std::string(is_query ? mapping.query_name : mapping.target_name) +
                             "' has length " + std::to_string(stated_length) + " here, but " +
                             std::to_string(length) + " in " + file);
  }
}

std::string locate_base(const Mapping& mapping, const InputError& error,
                        const std::string& query_file, const std::string& target_file) {
  const bool is_query = error.side() == Side::query;
  const std::int64_t position = !is_query            ? mapping.target.begin + error.position()
                                : mapping.is_reverse ? mapping.query.end - 1 - error.position()
                                                     : mapping.query.begin + error.position();
  return mapping.format_location() + ": base " + std::to_string(position + 1) + " of '" +
         std::string(is_query ? mapping.query_name : mapping.target_name) + "' in " +
         (is_query ? query_file : target_file);
}

}  // namespace wavetile::io
