"""web3.py on a local chain, over the chain's own socket."""

import copy
import re
from collections.abc import Mapping
from typing import Any, cast

from web3 import Web3
from web3.eth import Eth
from web3.exceptions import ContractCustomError, ContractLogicError, ContractPanicError
from web3.main import get_default_modules
from web3.middleware import AttributeDictMiddleware
from web3.providers import JSONBaseProvider
from web3.types import RPCEndpoint, RPCResponse

from pytest_airlock.chain.local import LocalChain
from pytest_airlock.chain.primitives import selector, to_address, to_hex
from pytest_airlock.chain.reverts import Reverted
from pytest_airlock.chain.rpc import RpcError

_SENDS = ("eth_sendTransaction", "eth_sendRawTransaction", "eth_sendUnsignedTransaction")
_HEX = re.compile(r"0x([0-9a-fA-F]{2})*")
_RUNS = ("eth_call", "eth_estimateGas")


class Web3Reverted(Reverted, ContractLogicError):  # type: ignore[misc]
    """Both web3's exception and ours, so that `pytest.raises` and `reverts` each catch it."""

    def __init__(self, cause: Reverted) -> None:
        self.__dict__.update(cause.__dict__)
        self.message = f"execution reverted: {cause.reason or str(cause).removeprefix('reverted with ')}"
        self._message = self.message
        self.data = to_hex(cause.data)  # type: ignore[assignment]  # web3's users expect text


class _CustomError(Web3Reverted, ContractCustomError):  # type: ignore[misc]
    pass


class _Panic(Web3Reverted, ContractPanicError):  # type: ignore[misc]
    pass


def _with_quick_formatting(name: str) -> Any:
    """A copy of one of Eth's methods that passes an already well-formed transaction straight on.

    web3's formatters spend a third of a contract call on checking again what the contract has just encoded.
    """
    method = copy.copy(vars(Eth)[name])
    stock = method.request_formatters

    def formatters(*arguments: Any) -> Any:
        return lambda params: params if _is_well_formed(params) else stock(*arguments)(params)

    method.request_formatters = formatters
    return method


def _is_well_formed(params: Any) -> bool:
    transaction, *rest = params
    return rest in ([], ["latest"]) and all(
        isinstance(value, str)
        and _HEX.fullmatch(value)
        and (key == "data" or (key in ("from", "to") and len(value) == 42 and to_address(value) == value))
        for key, value in transaction.items()
    )


_QuickEth = type(
    "Eth", (Eth,), {name: _with_quick_formatting(name) for name in ("_call", "_send_transaction") if name in vars(Eth)}
)


def connect_web3(chain: LocalChain) -> Web3:
    # The middleware left out estimates gas, resolves ENS names and asks for the chain id, on each request.
    middleware: list[Any] = [(AttributeDictMiddleware, "attrdict")]
    w3 = Web3(LocalProvider(chain), middleware=middleware, modules={**get_default_modules(), "eth": _QuickEth})
    w3.eth.default_account = chain.accounts[0]  # type: ignore[assignment]
    return w3


class LocalProvider(JSONBaseProvider):
    """Stands in for anvil's automine, which races with snapshots: each transaction is mined by request."""

    def __init__(self, chain: LocalChain) -> None:
        super().__init__()
        self._chain = chain

    def make_request(self, method: RPCEndpoint, params: Any) -> RPCResponse:
        __tracebackhide__ = True
        try:
            outcome = {"result": self._result(method, _plain(params or []))}
        except RpcError as error:
            if method in _RUNS and error.code == 3:
                raise _for_web3(Reverted(error.revert_data or b"", catalog=self._chain.catalog)) from None
            outcome = {"error": {"code": error.code, "message": str(error), "data": error.data}}
        return cast(RPCResponse, {"jsonrpc": "2.0", "id": next(self.request_counter), **outcome})

    def make_batch_request(self, requests: list[tuple[RPCEndpoint, Any]]) -> list[RPCResponse]:
        return [self.make_request(method, params) for method, params in requests]

    def _result(self, method: str, params: list[Any]) -> Any:
        __tracebackhide__ = True
        chain = self._chain
        if method in _SENDS and chain.mines_for_web3:
            return self._send(method, params)
        if method == "eth_sendRawTransactionSync":
            return chain.rpc.call("eth_getTransactionReceipt", self._send("eth_sendRawTransaction", params[:1]))
        if method == "anvil_getAutomine":
            return chain.mines_for_web3
        if method in ("evm_setAutomine", "anvil_setAutomine"):
            chain.mines_for_web3 = bool(params[0])
            if params[0] and int(chain.rpc.call("txpool_status")["pending"], 16):
                chain.mine()
            return chain.rpc.call("evm_setIntervalMining", 0) if params[0] else None
        if method in ("evm_setIntervalMining", "anvil_setIntervalMining"):
            chain.mines_for_web3 = False
        return chain.rpc.call(method, *params)

    def _send(self, method: str, params: list[Any]) -> str:
        __tracebackhide__ = True
        chain, request = self._chain, params[0]
        # With no gas given, stock web3 estimates it, and so raises on a revert. With gas, it returns the hash.
        raises = isinstance(request, dict) and "gas" not in request
        if raises and to_address(request.get("from", chain.accounts[0])) in chain.accounts:
            request["gas"] = hex(chain.default_gas)
        transaction: str = chain.rpc.call(method, *params)
        receipt = chain.mine_until_included(transaction)
        if raises and receipt and not receipt.succeeded:
            raise _for_web3(chain.failure_of(transaction))
        return transaction


def _for_web3(error: Reverted) -> Web3Reverted:
    if error.data[:4] == selector("Panic(uint256)"):
        return _Panic(error)
    return (_CustomError if len(error.data) >= 4 and error.reason is None else Web3Reverted)(error)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, bytes):
        return to_hex(bytes(value))
    return hex(value) if isinstance(value, int) and value >= 2**63 else value
