import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from hypothesis.stateful import rule

from pytest_airlock.chain import abi
from pytest_airlock.chain.values import decode_values, encode_values
from pytest_airlock.stateful import ChainMachine
from pytest_airlock.strategies import abi_values, addresses, amounts, arguments

QUICK = settings(max_examples=15, stateful_step_count=6, derandomize=True, deadline=None, database=None)
FAULTY = """
import "src/Token.sol";
contract Faulty is Token(1000) {
    function conjure() external { balanceOf[msg.sender] += 1; }
    function slip() external { balanceOf[msg.sender] -= 1; balanceOf[address(this)] += 1; }
    function mint() external { balanceOf[msg.sender] += 1; totalSupply += 1; emit Transfer(address(0), msg.sender, 1); }
}
"""


@QUICK
@pytest.mark.parametrize("kind", ["uint8", "int24", "address", "bytes", "bytes4", "string", "bool[2][]"])
@given(data=st.data())
def test_drawn_values_survive_the_codec(kind, data):
    value = data.draw(abi_values(kind))
    assert decode_values([{"type": kind}], encode_values([{"type": kind}], [value])) == (value,)


@QUICK
@given(arguments("f(uint,(address,bytes32)[2])"), amounts(5, 9), addresses())
def test_strategies_keep_their_bounds(drawn, amount, address):
    assert len(abi.encode(["uint256", "(address,bytes32)[2]"], drawn)) == 5 * 32
    assert 5 <= amount <= 9
    assert int(address, 16) > 0xFFFF


@pytest.mark.parametrize("make", [lambda: abi_values("uint7"), lambda: abi_values("(("), lambda: amounts(2, 1)])
def test_a_bad_strategy_is_refused(make):
    with pytest.raises(InvalidArgument):
        make()


class Holders(ChainMachine):
    def __init__(self, chain, token, action, invariants):
        super().__init__(chain)
        assert token.balanceOf(chain.accounts[0]) == 1000
        self.token, self.action = token, action
        self.watch(token, invariants=invariants)

    @rule(to=addresses(), amount=amounts(1, 10))
    def transfer(self, to, amount):
        self.token.transfer(to, amount)

    @rule()
    def act(self):
        self.token[self.action]()


def supply_is_capped(state):
    return state.call("totalSupply()") <= 1000


def test_an_honest_machine_passes_and_leaves_the_chain_as_it_was(anvil, sample):
    token = sample.deploy(sample.compile(FAULTY))
    Holders.run(anvil, token, "mint", [], settings=QUICK)
    assert token.totalSupply() == 1000


@pytest.mark.parametrize(
    ("action", "failure"), [("conjure", "R1_"), ("slip", "R3_"), ("mint", "R13_.*supply_is_capped")]
)
def test_a_machine_finds_a_broken_invariant(anvil, sample, action, failure):
    with pytest.raises(AssertionError, match=failure):
        Holders.run(anvil, sample.deploy(sample.compile(FAULTY)), action, [supply_is_capped], settings=QUICK)
