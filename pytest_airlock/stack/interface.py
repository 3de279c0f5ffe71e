"""The events and errors of AirlockAdmin and AirlockReceiver, spelled out so that reading a chain needs no compiler."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from pytest_airlock.chain import abi
from pytest_airlock.chain.chain import Log
from pytest_airlock.chain.primitives import keccak, selector, to_address, to_hex

# Each parameter is `type name`. A star marks an indexed one.
_EVENT_PARAMETERS = {
    "Proposed": "uint256 *id, uint8 *kind, address *target, uint256 value, bytes data, bytes32 codehash, "
    "uint64 readyBlock",
    "Cleared": "uint256 *id, address *clearer, bytes32 evidenceHash",
    "Seconded": "uint256 *id, address *seconder",
    "Vetoed": "uint256 *id, address *guardian, bytes32 ruleHash, uint256 vetoCount",
    "ReasonAttached": "uint256 *id, address guardian, bytes32 reportHash",
    "Executed": "uint256 *id, address executor",
    "BrokeGlass": "address *caller, address pausedImpl",
    "GuardianSet": "address *guardian, bool enabled",
    "KeyReplaced": "address *oldKey, address *newKey",
    "HandedOver": "address *successor",
    "CodehashApproved": "bytes32 *codehash, address approver",
    "RuleWaived": "bytes32 *codehash, bytes32 *ruleHash",
    "ApprovalWithdrawn": "bytes32 *key",
    "ApprovalUsed": "bytes32 *key",
    "Verdict": "uint256 *proposalId, uint8 *action, bytes32 ruleHash, bytes32 evidenceHash, bytes32 workflowId",
}
_PARAMETERS = {name: [each.split() for each in text.split(",")] for name, text in _EVENT_PARAMETERS.items()}

EVENTS = {name: f"{name}({','.join(kind for kind, _ in parameters)})" for name, parameters in _PARAMETERS.items()}

ERRORS = (
    "AlreadyExecuted(uint256)",
    "AlreadyPaused()",
    "AlreadySeconded(uint256)",
    "CannotBackRecovery(address)",
    "CodehashChanged(uint256,bytes32,bytes32)",
    "DelegatedAccount(address)",
    "EmptyEvidence()",
    "ForeignOracle(address)",
    "GuardianBounds(uint256)",
    "InvalidDelay(uint64)",
    "InvalidSuccessor(address)",
    "NeedsSecondKey(uint256)",
    "NoCode(address)",
    "NotAKey(address)",
    "NotARecovery(uint256)",
    "NotApproved(bytes32)",
    "NotApprover()",
    "NotCleared(uint256)",
    "NotClearer()",
    "NotGuardian()",
    "NotOwner()",
    "NotOwnerOrGuardian()",
    "NotPredecessor()",
    "NotWaivable(bytes32)",
    "NotWired()",
    "OracleCannotVeto()",
    "ProposalExpired(uint256,uint64)",
    "ProposalVetoed(uint256)",
    "ProposalVoid(uint256)",
    "RoleOverlap()",
    "TooEarly(uint256,uint64,uint64)",
    "UnknownProposal(uint256)",
    "VetoBarred(uint256)",
    "ZeroAddress()",
    # The receiver's.
    "ECDSAInvalidSignature()",
    "ECDSAInvalidSignatureLength(uint256)",
    "ECDSAInvalidSignatureS(bytes32)",
    "InvalidAction(uint8)",
    "InvalidAttestation(address)",
    "InvalidMetadata()",
    "InvalidSender(address,address)",
    "InvalidWorkflowId(bytes32,bytes32)",
    "InvalidWorkflowOwner(address,address)",
    "ProposalMismatch()",
    "ReportExpired(uint64,uint256)",
    "RuleOnClear(bytes32)",
    # What the ProxyAdmin, the proxy and init data pass up.
    "ERC1967InvalidImplementation(address)",
    "Error(string)",
    "FailedCall()",
    "InvalidInitialization()",
    "OwnableUnauthorizedAccount(address)",
    "Panic(uint256)",
)


@dataclass(frozen=True)
class Event:
    name: str
    fields: dict[str, Any]
    """By the names that the contracts give them."""
    log: Log


@cache
def topic(name: str) -> bytes:
    return keccak(EVENTS[name].encode())


def decode_event(log: Log) -> Event | None:
    """None for any other event. The caller must check that the log's address is the airlock's or the receiver's."""
    name = next((name for name in EVENTS if log.topics[:1] == (topic(name),)), None)
    if name is None:
        return None
    fields: dict[str, Any] = {}
    for indexed, encoded in ((True, b"".join(log.topics[1:])), (False, log.data)):
        group = {label.lstrip("*"): kind for kind, label in _PARAMETERS[name] if label.startswith("*") == indexed}
        fields |= dict(zip(group, decode_values(list(group.values()), encoded), strict=True))
    return Event(name, fields, log)


def explain_revert(data: bytes) -> str:
    """Such as `TooEarly(1, 30, 12)`."""
    from eth_abi.exceptions import DecodingError

    for signature in ERRORS:
        if data[:4] == selector(signature):
            try:
                values = decode_values(abi.argument_types(signature), data[4:])
            except (DecodingError, OverflowError, UnicodeDecodeError):
                break
            return f"{signature.partition('(')[0]}({', '.join(map(_show, values))})"
    return f"reverted with {to_hex(data[:200])}" if data else "reverted without a reason"


def decode_values(types: list[str], data: bytes) -> list[Any]:
    values = abi.decode(types, data)
    return [to_address(value) if kind == "address" else value for kind, value in zip(types, values, strict=True)]


def _show(value: object) -> str:
    if isinstance(value, bytes):
        return to_hex(value)
    # ascii() quotes a contract's own text and escapes whatever could drive a terminal.
    return value if isinstance(value, str) and value.isalnum() and value.isascii() else ascii(value)[:200]
