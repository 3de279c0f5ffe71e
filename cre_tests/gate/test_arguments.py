import eth_abi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cre_tests.gate.world import HOLDER
from pytest_airlock.chain.primitives import selector
from pytest_airlock.errors import InputError
from pytest_airlock.stack.arguments import encode_call


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        ("uint256", "1_500", 1500),
        ("uint256", "1.5e18", 15 * 10**17),
        ("uint256", "123456789.123456789123456789E18", 123456789123456789123456789),
        ("uint256", "0xFF", 255),
        ("uint256", "010", 10),
        ("int8", "-128", -128),
        ("bool", "FALSE", False),
        ("address", HOLDER.upper(), HOLDER),
        ("bytes2", "0x00ab", b"\0\xab"),
        ("bytes", "0x", b""),
        ("string", " 0x12, [ ", " 0x12, [ "),
        ("string[]", '["a, b", c]', ["a, b", "c"]),
        ("uint8[]", "[]", []),
        ("(uint8,bool)[2]", "[(1,true), (2, false)]", [(1, True), (2, False)]),
        ("(uint8,bytes1[])", ["1", [b"a"]], (1, [b"a"])),
    ],
)
def test_an_argument_means_what_was_typed(kind, typed, value):
    assert encode_call(f"f({kind})", [typed]) == selector(f"f({kind})") + eth_abi.encode([kind], [value])


@pytest.mark.parametrize(
    ("kind", "typed"),
    [
        ("uint256", "1.000"),
        ("uint256", "1,000"),
        ("uint256", "1.55e1"),
        ("uint256", "-1"),
        ("uint256", "1e99"),
        ("uint8", "256"),
        ("bool", "1"),
        ("bytes32", "0xab"),
        ("bytes", "0xabc"),
        ("address", "0x1234"),
        ("uint8[2]", "[1]"),
        ("uint8[]", "1"),
        ("uint8", ["1"]),
        ("string", None),
        ("uint7", "1"),
    ],
)
def test_a_doubtful_argument_is_refused(kind, typed):
    with pytest.raises(InputError, match=r"Argument 1 of f|not a type"):
        encode_call(f"f({kind})", [typed])


def test_a_signature_may_be_copied_from_the_source():
    copied = encode_call("function setUp(uint cap, address[] calldata minters)", ["1", "[]"])

    assert copied[:4] == selector("setUp(uint256,address[])")


def test_a_name_is_looked_up_in_the_abi():
    entries = [{"type": "function", "name": "migrate", "inputs": [{"type": "uint8"}]}]

    assert encode_call("migrate", ["2"], entries=entries)[:4] == selector("migrate(uint8)")
    with pytest.raises(InputError, match=r"Use migrate\(uint8\)"):
        encode_call("migrate(uint256)", ["2"], entries=entries)
    with pytest.raises(InputError, match="takes 1 argument"):
        encode_call("migrate", [], entries=entries)


_PIECES = st.sampled_from(
    ["uint8", "bytes", "string", "x", "0", "1", "[", "]", "[]", "(", ")", ",", " ", '"', "\ud800"]
)
_TEXT = st.lists(_PIECES, max_size=7).map("".join)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(_TEXT, st.lists(_TEXT, max_size=2))
def test_nothing_typed_causes_a_crash(types, arguments):
    try:
        assert len(encode_call(f"f({types})", arguments)) % 32 == 4
    except InputError as error:
        assert str(error)  # noqa: PT017
