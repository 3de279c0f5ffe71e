"""The envelope that Chainlink's KeystoneForwarder accepts."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_airlock.chain import abi
from pytest_airlock.chain.primitives import ZERO_ADDRESS, from_hex, keccak
from pytest_airlock.oracle.keys import Key

_VERSION = b"\x01"
# Nothing checks the timestamp, and the nodes must all sign the same bytes.
_TIMESTAMP = bytes(4)
_WORKFLOW_NAME = b"airlock".ljust(10, b"\0")
_REPORT_ID = b"\x00\x01"

ERRORS = (
    "AlreadyAttempted(bytes32)",
    "DuplicateSigner(address)",
    "InsufficientGasForRouting(bytes32)",
    "InvalidConfig(uint64)",
    "InvalidSignatureCount(uint256,uint256)",
    "InvalidSigner(address)",
)


@dataclass(frozen=True)
class Workflow:
    """Whom the reports claim to come from."""

    don_id: int
    config_version: int
    id: bytes = bytes(32)
    owner: str = ZERO_ADDRESS

    @property
    def metadata(self) -> bytes:
        """The part of the envelope that the receiver is shown."""
        return self.id + _WORKFLOW_NAME + from_hex(self.owner) + _REPORT_ID


def faults_tolerated(nodes: int) -> int:
    return max((nodes - 1) // 3, 1)


def report_call(receiver: str, workflow: Workflow, execution_id: bytes, payload: bytes, nodes: Sequence[Key]) -> bytes:
    """Calldata for the forwarder, which wants exactly f + 1 `nodes`."""
    don = workflow.don_id.to_bytes(4) + workflow.config_version.to_bytes(4)
    envelope = _VERSION + execution_id + _TIMESTAMP + don + workflow.metadata + payload
    # The signatures cover the envelope and a context, which is left empty.
    signatures = [node.sign(keccak(keccak(envelope)), v_offset=0) for node in nodes]
    return abi.calldata("report(address,bytes,bytes,bytes[])", receiver, envelope, b"", signatures)
