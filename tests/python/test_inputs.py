import array
import gc
import pickle
import tracemalloc

import numpy as np
import pytest

import wavetile

# The lengths lie on both sides of 12, up to which an Arrow view stores its bytes inline.
QUERIES = ["GATTACA", "", "ACGTACGTACGT", "ACGTACGTACGTA", "A"]
TARGETS = ["GATCACA", "AC", "ACGTACGTACGT", "ACGTACGACGTA", "A"]
CIGARS = ["3=1X3=", "2D", "12=", "7=1I5=", "1="]


class BytesConvertible:
    def __init__(self, letters):
        self.letters = letters

    def __bytes__(self):
        return self.letters


SEQUENCE_CONVERTERS = {
    "str": bytes.decode,
    "bytes": bytes,
    "bytearray": bytearray,
    "memoryview": memoryview,
    "reversed_memoryview": lambda letters: memoryview(letters[::-1])[::-1],
    "array": lambda letters: array.array("B", letters),
    "numpy_uint8": lambda letters: np.frombuffer(letters, np.uint8),
    "numpy_bytes": np.bytes_,
    "numpy_str": lambda letters: np.str_(letters.decode()),
    "bytes_convertible": BytesConvertible,
    "arrow_scalar": lambda letters: pytest.importorskip("pyarrow").scalar(letters.decode()),
    "seq": lambda letters: pytest.importorskip("Bio.Seq").Seq(letters),
    "mutable_seq": lambda letters: pytest.importorskip("Bio.Seq").MutableSeq(letters),
}


@pytest.fixture(params=SEQUENCE_CONVERTERS)
def convert_sequence(request):
    return lambda text: SEQUENCE_CONVERTERS[request.param](text.encode())


def get_cigars(results):
    return [alignment.cigar for alignment in results]


def test_two_single_sequences_give_one_alignment(align, convert_sequence):
    alignment = align(convert_sequence("GATTACA"), convert_sequence("GATCACA"), cigar=True)
    assert isinstance(alignment, wavetile.Alignment)
    assert str(alignment) == "GATTACA\n||| |||\nGATCACA"
    assert align(convert_sequence(""), "AC").score == -5


def test_lists_of_each_sequence_type(align, convert_sequence):
    # More pairs than the prefetch distance, with converted and unconverted items mixed.
    queries = [convert_sequence(text) if i % 3 else text for i, text in enumerate(QUERIES * 9)]
    targets = [convert_sequence(text) for text in TARGETS * 9]
    assert get_cigars(align(queries, targets, cigar=True)) == CIGARS * 9


def test_a_single_sequence_is_paired_with_every_other(device, convert_sequence):
    aligner = wavetile.Aligner(device=device, cigar=True)
    shared = convert_sequence("ACGT")
    assert get_cigars(aligner.align(["ACGT", "ACG"], shared)) == ["4=", "3=1D"]
    assert get_cigars(aligner.align(shared, iter(["ACGT", "ACG"]))) == ["4=", "3=1I"]
    assert isinstance(aligner.align(["ACGT"], shared), wavetile.Alignments)
    assert len(aligner.align([], shared)) == 0


@pytest.mark.parametrize("is_repeated_in_list", [False, True])
def test_a_shared_target_is_not_copied_for_each_query(align, is_repeated_in_list):
    target = bytearray(b"GATTACA" + b"C" * 100_000)
    queries = ["GATTACA"] * 200
    targets = [target] * len(queries) if is_repeated_in_list else target
    tracemalloc.start()
    try:
        results = align(queries, targets, mode="prefix", cigar=True)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert get_cigars(results) == ["7="] * len(queries)
    assert peak_bytes < 3 * len(target)
    assert len(pickle.dumps(results)) < 2 * len(target)


def test_a_buffer_may_be_reused_after_the_call(align):
    buffer = bytearray(b"ACGT")
    alignments = [align(buffer, "ACGT", cigar=True), *align([buffer], ["ACGT"], cigar=True)]
    buffer[:] = b"T" * 1000
    assert [str(alignment) for alignment in alignments] == ["ACGT\n||||\nACGT"] * 2


@pytest.mark.parametrize("dtype", ["S", "S40", "U", object])
def test_numpy_string_arrays(align, dtype):
    queries = np.array(QUERIES, dtype)
    assert get_cigars(align(queries, TARGETS, cigar=True)) == CIGARS
    assert get_cigars(align(queries[::-2], TARGETS[::-2], cigar=True)) == CIGARS[::-2]


def test_each_element_of_an_s1_array_is_a_sequence(align):
    assert align(np.array(["A", "C"], "S1"), "A").scores.tolist() == [0, -2]


def test_each_row_of_a_uint8_matrix_is_a_sequence(align):
    matrix = np.frombuffer(b"ACGTACGA", np.uint8).reshape(2, 4)
    assert align(matrix, "ACGT").scores.tolist() == [0, -2]


@pytest.mark.parametrize("item", [4, None, ["A"], np.array([65, 67]), np.uint8(65)])
def test_an_item_that_is_no_sequence_is_refused(align, item):
    with pytest.raises(TypeError, match=r"queries\[1\] is"):
        align(["A", item], "A")


def test_a_conversion_that_resizes_the_list_is_an_error(align):
    class ListClearer:
        def __bytes__(self):
            queries.clear()
            return b"A"

    queries = [ListClearer(), *("A" * length for length in range(40))]
    with pytest.raises(RuntimeError, match="queries changed size"):
        align(queries, "A")


@pytest.mark.parametrize(
    "type_name", ["string", "large_string", "string_view", "binary", "large_binary", "binary_view"]
)
def test_arrow_arrays(align, type_name):
    pa = pytest.importorskip("pyarrow")
    arrow_type = getattr(pa, type_name)()
    queries = pa.array([None, *QUERIES, None], arrow_type)[1:-1]
    targets = pa.chunked_array([[], TARGETS[:2], [], TARGETS[2:], []], arrow_type)
    results = align(queries, targets, cigar=True)
    assert get_cigars(results) == CIGARS
    assert str(results[3]) == "ACGTACGTACGTA\n||||||| |||||\nACGTACG-ACGTA"
    assert list(map(str, pickle.loads(pickle.dumps(results)))) == list(map(str, results))
    assert len(align(pa.chunked_array([], arrow_type), "A")) == 0


def test_a_fixed_size_arrow_array(align):
    pa = pytest.importorskip("pyarrow")
    queries = pa.array([b"TTTT", b"ACGT", b"ACGA"], pa.binary(4))[1:]
    assert align(queries, "ACGT").scores.tolist() == [0, -2]


def test_results_hold_an_arrow_array_until_they_are_freed(align):
    pa = pytest.importorskip("pyarrow")
    gc.collect()
    initial_bytes = pa.total_allocated_bytes()
    # Enough pairs for several slices.
    results = align(pa.array(QUERIES * 8000), pa.chunked_array([TARGETS] * 8000), cigar=True)
    assert pa.total_allocated_bytes() > initial_bytes
    assert get_cigars(results) == CIGARS * 8000
    assert str(results[-5]) == "GATTACA\n||| |||\nGATCACA"
    del results
    assert pa.total_allocated_bytes() == initial_bytes


def test_invalid_arrow_arrays(align):
    pa = pytest.importorskip("pyarrow")
    with pytest.raises(TypeError, match=r"targets\[3\] is null"):
        align("A", pa.chunked_array([["A", "C"], ["G", None]]))
    with pytest.raises(TypeError, match=r"queries\[0\] is .*Int64"):
        align(pa.array([1]), "A")
    with pytest.raises(ValueError, match="2 queries but 1 targets"):
        align(pa.array(["A", "C"]), ["A"])
    with pytest.raises(wavetile.InputError, match="index 1"):
        align(pa.array(["A", "-"]), "A")


def test_an_iterable_that_cannot_export_to_arrow_is_iterated(align):
    class SeriesWithoutPyarrow(tuple):
        def __arrow_c_stream__(self):
            raise ImportError("pyarrow")

    assert get_cigars(align(SeriesWithoutPyarrow(QUERIES), TARGETS, cigar=True)) == CIGARS


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_pandas_series(align, dtype):
    pd = pytest.importorskip("pandas")
    targets = pd.Series([BytesConvertible(text.encode()) for text in TARGETS])
    assert get_cigars(align(pd.Series(QUERIES, dtype=dtype), targets, cigar=True)) == CIGARS
