import pytest

from pytest_airlock import Reverted, reverts
from pytest_airlock.chain.primitives import keccak
from pytest_airlock.errors import InputError

STRANGER = "0x" + "ab" * 20


def test_libraries_are_deployed_once_and_linked(anvil, sample):
    before = anvil.block_number
    assert sample.deploy("Shop").price(100) == 130
    assert anvil.block_number == before + 3


def test_a_given_library_is_not_deployed_again(anvil, sample):
    rounding = sample.deploy("Rounding")
    before = anvil.block_number
    assert sample.deploy("Shop", libraries={"Rounding": rounding}).price(100) == 130
    assert anvil.block_number == before + 2


def test_structs_go_in_by_name_and_come_back_by_name(anvil, shop):
    alice = anvil.accounts[0]
    result = shop.echo({"buyer": alice.lower(), "count": 2, "gifts": [shop]})
    assert result == ((alice, 2, [shop.address]), True)
    assert (result.same.buyer, result.same.count, result["ok"]) == (alice, 2, True)
    assert shop.echo(result.same) == result


def test_overloads_are_chosen_by_what_fits(shop):
    assert (shop.kind(STRANGER), shop.kind(300), shop["kind(uint8)"](1)) == ("address", "number", "small")
    with pytest.raises(InputError, match="Pick one"):
        shop.kind(1)


@pytest.mark.parametrize("arguments", [(), ("0x12", 1), (STRANGER, -1), (STRANGER, 1.5), (None, 1), ([], 1)])
def test_wrong_arguments_name_the_parameters(token, arguments):
    with pytest.raises(InputError, match="address to, uint256 value"):
        token.transfer(*arguments)


def test_a_misspelt_function_gets_a_suggestion(token):
    with pytest.raises(AttributeError, match="Did you mean balanceOf"):
        token.balanceof(STRANGER)


def test_a_view_on_an_empty_address_says_so(sample):
    with pytest.raises(InputError, match="no code"):
        sample.at("Token", STRANGER).totalSupply()


def test_call_changes_nothing(token):
    assert token.transfer.call(STRANGER, 5) is True
    assert token.balanceOf(STRANGER) == 0


def test_a_view_reads_an_earlier_block(token):
    receipt = token.transfer(STRANGER, 5)
    assert token.balanceOf(STRANGER, block=receipt.block - 1) == 0


def test_events_by_name(anvil, token, shop):
    alice, bob = anvil.accounts[:2]
    receipt = token.transfer(bob, 5)
    assert receipt.assert_emitted("Transfer", alice, bob, 5).address == token.address
    assert receipt.assert_emitted("Transfer", from_=alice.lower())["value"] == 5
    with pytest.raises(AssertionError, match=r"Transfer\(from=accounts\[0\], to=accounts\[1\], value=5\)"):
        receipt.assert_emitted("Transfer", value=6)
    (noted,) = shop.note("sale", (bob, 1, [])).events("Noted")
    assert (noted["topic"], noted["order"].buyer) == (keccak(b"sale"), bob)


@pytest.mark.parametrize("expected", [None, "InsufficientBalance", "InsufficientBalance(address,uint256)"])
def test_reverts_accepts_a_name_or_a_signature(token, expected):
    with reverts(expected, needed=2000) as caught:
        token.transfer(STRANGER, 2000)
    assert caught.error.name == "InsufficientBalance"


@pytest.mark.parametrize("wrong", [reverts("Other"), reverts("Insufficient"), reverts(needed=1), reverts(nothing=1)])
def test_reverts_rejects_another_error(token, wrong):
    with pytest.raises(AssertionError, match="but it reverted with InsufficientBalance"), wrong:
        token.transfer(STRANGER, 2000)


def test_reverts_rejects_success_and_lets_other_errors_through(token):
    with pytest.raises(AssertionError, match="nothing reverted"), reverts():
        token.transfer(STRANGER, 1)
    with pytest.raises(InputError), reverts():
        token.transfer("nobody", 1)


def test_reasons_panics_and_gas(shop):
    with reverts("closed\x1b[2J") as caught:
        shop.refuse("closed\x1b[2J")
    assert "\x1b" not in str(caught.error)
    with pytest.raises(Reverted, match="division by zero"):
        shop.divide(0)
    with pytest.raises(Reverted, match="out of gas"):
        shop.burnGas(gas=100_000)


def test_a_failed_transaction_carries_its_decoded_trace(shop, token):
    with pytest.raises(Reverted) as caught:
        shop.pay(token, shop, 4)
    assert caught.value.__notes__[0].splitlines() == [
        "Call trace, from accounts[0]:",
        "  Shop.pay(token=Token, to=Shop, value=4) -> reverted with InsufficientBalance(holder=Shop, needed=4)",
        "    Token.balanceOf(Shop) -> 0",
        "    Token.transfer(to=Shop, value=4) -> reverted with InsufficientBalance(holder=Shop, needed=4)",
    ]


def test_a_script_returns_its_values_and_leaves_no_files(anvil, sample):
    before = sorted(sample.project.root.rglob("*"))
    deployed = sample.run_script("script/Deploy.s.sol", 7, sender=STRANGER)
    assert deployed.deployer.lower() == STRANGER
    assert sample.at("Token", deployed.token).balanceOf(STRANGER) == 7
    assert sorted(sample.project.root.rglob("*")) == before
    with reverts("NoSupply"):
        sample.run_script("Deploy", 0)


def test_inline_solidity_imports_from_the_project(sample):
    source = 'import "src/Token.sol"; contract Zebra is Token(7) {} contract Ant is Token(8) {}'
    assert sample.deploy(sample.compile(source)).totalSupply() == 8
    assert sample.deploy(sample.compile(source, "Zebra")).totalSupply() == 7
    with pytest.raises(InputError, match="It has: Zebra, Ant"):
        sample.compile(source, "Bee")
    with pytest.raises(InputError, match="ParserError"):
        sample.compile("contract {")
