import pytest
from web3 import Web3
from web3.exceptions import ContractCustomError, ContractLogicError, ContractPanicError, InvalidAddress
from web3.middleware import SignAndSendRawMiddlewareBuilder

from pytest_airlock import reverts
from pytest_airlock.chain.provider import connect_web3

STRANGER = Web3.to_checksum_address("0x" + "ef" * 20)


def functions(w3, contract):
    return w3.eth.contract(contract.address, abi=contract.abi).functions


def test_a_transaction_is_mined_before_the_call_returns(w3, token):
    sent = functions(w3, token).transfer(STRANGER, 3).transact()
    assert w3.eth.get_transaction_receipt(sent).status == 1
    assert functions(w3, token).balanceOf(STRANGER).call() == 3
    assert w3.is_connected()


def test_a_signed_transaction_is_mined_too(anvil, token):
    w3, signer = connect_web3(anvil), anvil.accounts[0]
    w3.middleware_onion.inject(SignAndSendRawMiddlewareBuilder.build(anvil.key(signer)), layer=0)
    functions(w3, token).transfer(STRANGER, 3).transact({"from": signer})
    assert token.balanceOf(STRANGER) == 3


def test_reverts_are_web3s_own_exceptions_and_ours(w3, token, shop):
    too_much = functions(w3, token).transfer(STRANGER, 5000)
    for attempt in (too_much.transact, too_much.call, too_much.estimate_gas):
        with pytest.raises(ContractCustomError):
            attempt()
        with reverts("InsufficientBalance", needed=5000):
            attempt()
    with pytest.raises(ContractLogicError, match="execution reverted: closed"):
        functions(w3, shop).refuse("closed").call()
    with pytest.raises(ContractPanicError):
        functions(w3, shop).divide(0).call()
    assert w3.eth.get_transaction_receipt(too_much.transact({"gas": 100_000})).status == 0


def test_web3_still_checks_what_it_is_given(w3):
    with pytest.raises(InvalidAddress):
        w3.eth.send_transaction({"to": STRANGER.lower()})
    w3.eth.send_transaction({"to": STRANGER, "value": 10**20, "data": b"\x01"})
    assert w3.eth.get_balance(STRANGER) == 10**20


def test_an_impersonated_address_can_send(anvil, w3):
    anvil.set_balance(STRANGER, 10**15)
    with anvil.impersonating(STRANGER):
        sent = w3.eth.send_transaction({"from": STRANGER, "to": STRANGER})
    assert w3.eth.get_transaction_receipt(sent)["from"] == STRANGER


def test_automine_can_be_switched_off_until_the_test_ends(anvil, w3):
    with anvil.isolated():
        w3.provider.make_request("evm_setAutomine", [False])
        for _ in range(2):
            w3.eth.send_transaction({"to": STRANGER, "value": 1})
        assert w3.eth.get_balance(STRANGER) == 0
        w3.provider.make_request("evm_mine", [])
        assert len(w3.eth.get_block("latest").transactions) == 2
    w3.eth.send_transaction({"to": STRANGER, "value": 1})
    assert w3.eth.get_balance(STRANGER) == 1


def test_batches(w3, token):
    with w3.batch_requests() as batch:
        batch.add(functions(w3, token).totalSupply())
        batch.add(w3.eth.get_balance(STRANGER))
        assert batch.execute() == [1000, 0]
