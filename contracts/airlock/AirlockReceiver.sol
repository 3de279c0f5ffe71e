// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {IReceiver} from "@chainlink/contracts/src/v0.8/keystone/interfaces/IReceiver.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";

import {IAirlockAdmin} from "./interfaces/IAirlockAdmin.sol";
import {IClearanceOracle} from "./interfaces/IClearanceOracle.sol";

/// @notice Turns an attested report from the forwarder into a clearance or a veto on one airlock.
/// @dev A report has no nonce. Landing one again changes nothing, and only repeats its logs.
contract AirlockReceiver is IReceiver, IClearanceOracle, EIP712 {
    struct Report {
        uint8 action;
        uint256 proposalId;
        bytes32 proposalDigest;
        bytes32 ruleHash;
        bytes32 evidenceHash;
        uint64 validUntilBlock;
        bytes signature;
    }

    uint8 public constant ACTION_VETO = 0;
    uint8 public constant ACTION_CLEAR = 1;
    bytes32 public constant VERDICT_TYPEHASH = keccak256(
        "Verdict(address airlockAdmin,uint8 action,uint256 proposalId,bytes32 proposalDigest,bytes32 ruleHash,"
        "bytes32 evidenceHash,uint64 validUntilBlock)"
    );

    /// The forwarder's metadata is a workflow id (32 bytes), a name (10), an owner (20) and a report id.
    uint256 private constant WORKFLOW_OWNER_START = 42;
    uint256 private constant WORKFLOW_OWNER_END = 62;

    address public immutable airlockAdmin;
    address public immutable forwarder;
    /// Zero switches the check off, here and for the owner.
    bytes32 public immutable expectedWorkflowId;
    address public immutable expectedWorkflowOwner;

    address public attester;

    event Verdict(
        uint256 indexed proposalId, uint8 indexed action, bytes32 ruleHash, bytes32 evidenceHash, bytes32 workflowId
    );

    error ZeroAddress();
    error InvalidSender(address sender, address expected);
    error InvalidMetadata();
    error InvalidWorkflowId(bytes32 got, bytes32 expected);
    error InvalidWorkflowOwner(address got, address expected);
    error ReportExpired(uint64 validUntilBlock, uint256 currentBlock);
    error InvalidAttestation(address signer);
    error InvalidAction(uint8 action);
    error RuleOnClear(bytes32 ruleHash);
    error ProposalMismatch();

    constructor(
        address airlockAdmin_,
        address forwarder_,
        address attester_,
        bytes32 expectedWorkflowId_,
        address expectedWorkflowOwner_
    ) EIP712("AirlockReceiver", "1") {
        require(airlockAdmin_ != address(0) && forwarder_ != address(0) && attester_ != address(0), ZeroAddress());

        airlockAdmin = airlockAdmin_;
        forwarder = forwarder_;
        attester = attester_;
        expectedWorkflowId = expectedWorkflowId_;
        expectedWorkflowOwner = expectedWorkflowOwner_;
    }

    function onReport(bytes calldata metadata, bytes calldata report) external {
        require(msg.sender == forwarder, InvalidSender(msg.sender, forwarder));
        bytes32 workflowId = _checkWorkflow(metadata);
        Report memory r = _decode(report);
        _checkReport(r);

        emit Verdict(r.proposalId, r.action, r.ruleHash, r.evidenceHash, workflowId);

        if (r.action == ACTION_CLEAR) {
            IAirlockAdmin(airlockAdmin).clear(r.proposalId, r.evidenceHash);
        } else {
            IAirlockAdmin(airlockAdmin).veto(r.proposalId, r.ruleHash);
            IAirlockAdmin(airlockAdmin).attachReason(r.proposalId, r.evidenceHash);
        }
    }

    /// @dev The airlock checks the new key and logs the change.
    function setAttester(address newAttester) external {
        require(msg.sender == airlockAdmin, InvalidSender(msg.sender, airlockAdmin));

        attester = newAttester;
    }

    function verdictDigest(
        uint8 action,
        uint256 proposalId,
        bytes32 proposalDigest,
        bytes32 ruleHash,
        bytes32 evidenceHash,
        uint64 validUntilBlock
    ) public view returns (bytes32) {
        bytes memory verdict = abi.encode(
            VERDICT_TYPEHASH, airlockAdmin, action, proposalId, proposalDigest, ruleHash, evidenceHash, validUntilBlock
        );
        return _hashTypedDataV4(keccak256(verdict));
    }

    function domainSeparator() external view returns (bytes32) {
        return _domainSeparatorV4();
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IReceiver).interfaceId || interfaceId == type(IERC165).interfaceId;
    }

    function _checkWorkflow(bytes calldata metadata) private view returns (bytes32 workflowId) {
        workflowId = metadata.length < 32 ? bytes32(0) : bytes32(metadata);
        if (expectedWorkflowId == 0 && expectedWorkflowOwner == address(0)) return workflowId;

        require(metadata.length >= WORKFLOW_OWNER_END, InvalidMetadata());
        address workflowOwner = address(bytes20(metadata[WORKFLOW_OWNER_START:WORKFLOW_OWNER_END]));
        require(
            expectedWorkflowId == 0 || workflowId == expectedWorkflowId,
            InvalidWorkflowId(workflowId, expectedWorkflowId)
        );
        require(
            expectedWorkflowOwner == address(0) || workflowOwner == expectedWorkflowOwner,
            InvalidWorkflowOwner(workflowOwner, expectedWorkflowOwner)
        );
    }

    function _checkReport(Report memory r) private view {
        require(block.number <= r.validUntilBlock, ReportExpired(r.validUntilBlock, block.number));
        bytes32 digest =
            verdictDigest(r.action, r.proposalId, r.proposalDigest, r.ruleHash, r.evidenceHash, r.validUntilBlock);
        address signer = ECDSA.recover(digest, r.signature);
        require(signer == attester, InvalidAttestation(signer));
        require(r.action <= ACTION_CLEAR, InvalidAction(r.action));
        require(r.action == ACTION_VETO || r.ruleHash == 0, RuleOnClear(r.ruleHash));
        require(r.proposalDigest == IAirlockAdmin(airlockAdmin).proposalDigest(r.proposalId), ProposalMismatch());
    }

    function _decode(bytes calldata report) private pure returns (Report memory) {
        // A report is the struct's fields without the offset that precedes an encoded struct.
        return abi.decode(bytes.concat(bytes32(uint256(32)), report), (Report));
    }
}
