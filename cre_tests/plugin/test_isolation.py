import random

import pytest

# Each fixture flips a slot of its own, so a test can see whose changes are on the chain.
MARKS = """
import pytest

PLACE = "0x" + "12" * 20
live, setups = {}, []

def marking(name, scope, slot, params=None, lazily=False):
    def body(request, anvil):
        assert anvil.storage(PLACE, slot) == 0
        live[slot] = getattr(request, "param", 1)
        anvil.set_storage(PLACE, slot, live[slot])
        setups.append(name)
        yield
        assert anvil.storage(PLACE, slot) == live.pop(slot)

    def lazy_body(request):
        yield from body(request, request.getfixturevalue("anvil"))

    return pytest.fixture(lazy_body if lazily else body, scope=scope, name=name, params=params)

session = marking("session", "session", 1)
session_b = marking("session_b", "session", 2, lazily=True)
session_p = marking("session_p", "session", 3, [1, 2])
module = marking("module", "module", 4)
module_b = marking("module_b", "module", 5, lazily=True)
module_p = marking("module_p", "module", 6, [1, 2])
klass = marking("klass", "class", 7)
function = marking("function", "function", 8)

@pytest.fixture(scope="module")
def unrelated():
    setups.append("unrelated")

def check(anvil, *needed):
    assert {slot: value for slot in range(10) if (value := anvil.storage(PLACE, slot))} == live
    assert set(needed) <= set(live)
    anvil.set_storage(PLACE, 9, 1)
"""
SLOTS = ["session", "session_b", "session_p", "module", "module_b", "module_p", "klass", "function"]


def test_a_wide_fixture_first_used_late_runs_once(pytester):
    pytester.makeconftest(MARKS)
    pytester.makepyfile(
        test_a="""
        from conftest import check
        def test_early(anvil, module, unrelated): check(anvil, 4)
        def test_late(anvil, module, session, session_b, unrelated): check(anvil, 1, 2, 4)
        """,
        test_b="""
        from conftest import check, live, setups
        def test_next_module(anvil, session, session_b):
            check(anvil, 1, 2)
            assert set(live) == {1, 2}
            assert [setups.count(name) for name in ("session", "session_b", "unrelated")] == [1, 1, 1]
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=3)


def test_the_chain_holds_exactly_the_live_fixtures_in_any_order(pytester):
    pytester.makeconftest(MARKS)
    draw = random.Random(1)
    for module in range(8):
        lines = ["from conftest import check"]
        for number in range(12):
            if number % 4 == 0:
                lines.append(f"class Test{number}:")
            names = draw.sample(SLOTS, draw.randrange(4))
            late = [name for name in names if not name.endswith("_p") and draw.random() < 0.3]
            lines += [
                f"    def test_{number}(self, request, {', '.join(name for name in names if name not in late)}):",
                *(f"        request.getfixturevalue({name!r})" for name in late),
                f"        check(request.getfixturevalue('anvil'), *{[SLOTS.index(name) + 1 for name in names]})",
            ]
        pytester.makepyfile(**{f"test_{module}": "\n".join(lines)})
    result = pytester.runpytest_subprocess("-q", "-x")
    assert result.ret == pytest.ExitCode.OK
    assert result.parseoutcomes()["passed"] > 96


def test_failures_and_hypothesis_examples_leave_nothing(pytester):
    pytester.makepyfile("""
        import pytest
        from hypothesis import given, settings, strategies as st

        @pytest.fixture(scope="module")
        def broken(anvil):
            anvil.mine()
            raise RuntimeError

        def test_error(broken): pass
        def test_failure(anvil):
            anvil.mine()
            assert False

        @pytest.mark.parametrize("_", range(2))
        @settings(max_examples=10, deadline=None)
        @given(blocks=st.integers(1, 50))
        def test_examples(anvil, _, blocks):
            anvil.mine(blocks)
            assert anvil.block_number == blocks
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=2, failed=1, errors=1)


def test_a_dead_or_reset_anvil_fails_one_test_and_is_replaced(pytester):
    pytester.makepyfile("""
        import os, pytest

        @pytest.fixture(scope="session")
        def mined(anvil):
            anvil.mine(3)

        def test_dies(anvil, mined):
            os.kill(anvil.pid, 9)
            anvil.mine()

        def test_dies_unnoticed(anvil, mined):
            assert anvil.block_number == 3
            os.kill(anvil.pid, 9)

        def test_reverts_too_far(anvil, mined):
            anvil.rpc.call("evm_revert", "0x0")

        def test_next(anvil, mined):
            assert anvil.block_number == 3
    """)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=3, failed=1, errors=2)
    result.stdout.fnmatch_lines(["E*anvil was killed by SIGKILL*", "E*snapshot is gone*", "E*killed by SIGKILL*"])


def test_a_teams_own_fixtures_win(pytester):
    pytester.makepyfile(
        test_own="""
        import pytest

        @pytest.fixture
        def w3(): return "ours"

        def test_it(w3, foundry): assert w3 == "ours" and foundry.chain.block_number == 0
        """,
        test_own_anvil="""
        import pytest
        from pytest_airlock import Anvil

        @pytest.fixture(scope="session")
        def anvil():
            with Anvil(chain_id=5) as chain:
                yield chain

        @pytest.mark.parametrize("_", range(2))
        def test_it(anvil, _):
            anvil.mine()
            assert (anvil.chain_id, anvil.block_number) == (5, 1)
        """,
        test_z_back="""
        import pytest

        @pytest.mark.parametrize("_", range(2))
        def test_it(anvil, foundry, _):
            anvil.mine()
            assert foundry.chain is anvil
            assert (anvil.chain_id, anvil.block_number) == (31337, 1)
        """,
        test_z_foreign="""
        import pytest

        @pytest.fixture
        def anvil(): return "a subprocess of our own"

        def test_it(anvil): assert anvil
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=6)
