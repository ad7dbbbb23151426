"""Guards the kernels against a ptxas bug that no emulator shows; see wavetile::negate."""

import re
import sys
from pathlib import Path

SKIPPED = 77


def find_negated_operands(ptx):
    """The 32-bit min and max instructions that take the result of a negation."""
    found = []
    for function in re.split(r"\.(?:entry|func)\b", ptx):
        negations = set(re.findall(r"neg\.s32\s+(%r\d+),", function))
        negations |= set(re.findall(r"sub\.s32\s+(%r\d+),\s*0,", function))
        for copy, source in re.findall(r"mov\.[bsu]32\s+(%r\d+),\s*(%r\d+);", function):
            if source in negations:
                negations.add(copy)
        for match in re.finditer(r"\s(?:min|max)\.[su]32\s+%r\d+,\s*(\S+),\s*(\S+);", function):
            if negations.intersection(match.groups()):
                found.append(match.group())
    return found


def main():
    assert find_negated_operands("neg.s32 %r2, %r1; max.s32 %r4, %r3, %r2;")
    library = Path(sys.argv[1])
    ptx = library.read_text(encoding="latin-1")
    if ".entry" not in ptx:
        print(f"{library} embeds no PTX")
        sys.exit(SKIPPED)
    assert "max.s32" in ptx
    found = find_negated_operands(ptx)
    assert not found, f"negate these operands with wavetile::negate: {found}"


if __name__ == "__main__":
    main()
