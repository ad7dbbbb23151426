"""The errors that wavetile raises."""

from typing import Literal


class Error(Exception):
    """The base of every wavetile error."""


class OptionError(Error, ValueError):
    """An option is out of range or contradicts another."""


class DeviceError(Error, RuntimeError):
    """There is no usable GPU where one was demanded, or a CUDA call failed."""


class PairError(Error):
    """The pair at index `pair` cannot be aligned. The aligner stays usable."""

    def __init__(self, message: str, pair: int) -> None:
        super().__init__(message, pair)
        self.pair = pair

    def __str__(self) -> str:
        return str(self.args[0])


class InputError(PairError, ValueError):
    """A sequence is too long, or holds something other than a letter at `position`."""

    def __init__(
        self, message: str, pair: int, side: Literal["query", "target"], position: int
    ) -> None:
        super().__init__(message, pair)
        # Unpickling, as between processes, passes `args` to the constructor.
        self.args += (side, position)
        self.side = side
        self.position = position


class LimitError(PairError):
    """A pair needs more workspace than is allowed, or its penalty is past the supported range."""
