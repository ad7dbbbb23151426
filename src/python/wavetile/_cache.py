"""Decides which calls of `wavetile.align` may share an aligner."""

from collections.abc import Hashable, Mapping

from wavetile._inputs import STRING_TYPES, Source

# The engine aligns a batch of this size on the calling thread (see `tuning::kMaxTinyBatchBases`).
# So a cached aligner never holds threads, GPU memory or a large workspace.
_MAX_BASE_COUNT = 12_000
_MAX_PAIR_COUNT = 256

_SCALAR_TYPES = frozenset([bool, int, float, str, type(None)])


def is_small_call(queries: Source, targets: Source) -> bool:
    """Returns False also where an input's size is not known in advance."""
    if isinstance(queries, STRING_TYPES) and isinstance(targets, STRING_TYPES):
        return len(queries) + len(targets) <= _MAX_BASE_COUNT
    batch = queries if isinstance(queries, list) else targets
    if not isinstance(batch, list) or len(batch) > _MAX_PAIR_COUNT:
        return False
    base_count = 0
    for source in (queries, targets):
        if isinstance(source, STRING_TYPES):
            base_count += len(source) * len(batch)
        elif isinstance(source, list) and len(source) == len(batch):
            try:
                base_count += sum(map(len, source))
            except TypeError:
                return False
        else:
            return False
    return base_count <= _MAX_BASE_COUNT


def make_cache_key(options: Mapping[str, object]) -> Hashable | None:
    """Returns None if an aligner with these options must not be cached.

    The key includes types, as equal values may differ in validity: 0 and False, or 3 and 3.0.
    """
    key: tuple[object, ...] = ()
    for name, value in options.items():
        if type(value) in _SCALAR_TYPES:
            key += (name, type(value), value)
        elif isinstance(value, (tuple, list)):
            item_types = tuple(map(type, value))
            if not _SCALAR_TYPES.issuperset(item_types):
                return None
            key += (name, item_types, tuple(value))
        else:
            return None
    return None if options.get("device") == "gpu" else key
