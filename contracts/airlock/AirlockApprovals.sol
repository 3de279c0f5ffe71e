// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {AirlockRoles} from "./AirlockRoles.sol";
import {Kind} from "./interfaces/IAirlockAdmin.sol";

/// @notice What the approver has approved: code, init data, changes to the airlock and waivers, all as keys of one set.
abstract contract AirlockApprovals is AirlockRoles {
    bytes32 private constant STATE_PRESERVED = keccak256("GUARD/R10_STATE_PRESERVED");
    bytes32 private constant PRIVILEGE = keccak256("GUARD/R11_PRIVILEGE");
    bytes32 private constant UPGRADEABILITY = keccak256("GUARD/R12_UPGRADEABILITY");
    /// Keeps a waiver's key apart from the key of init data that spells a rule's name.
    bytes32 private constant WAIVER_TAG = keccak256("upgrade-airlock/waiver");

    /// Each new approver starts a term, so nothing that a replaced key approved survives it.
    uint256 private _term;
    mapping(uint256 term => mapping(bytes32 key => bool)) private _approved;
    mapping(bytes32 key => uint256) private _withdrawals;

    /// @param codehash A codehash, or any other approval key.
    function approveCodehash(bytes32 codehash) public onlyApprover {
        _approved[_term][codehash] = true;

        emit CodehashApproved(codehash, msg.sender);
    }

    /// @notice Tells the oracle that this code breaks one of R10 to R12 on purpose.
    function waiveRule(bytes32 codehash, bytes32 ruleHash) external onlyApprover {
        require(
            ruleHash == STATE_PRESERVED || ruleHash == PRIVILEGE || ruleHash == UPGRADEABILITY, NotWaivable(ruleHash)
        );

        approveCodehash(waiverKey(codehash, ruleHash));

        emit RuleWaived(codehash, ruleHash);
    }

    /// @notice Withdrawing a codehash or a waiver also voids the pending upgrades to that code.
    function withdrawApproval(bytes32 key) external onlyApprover {
        _revoke(key);
        ++_withdrawals[key];

        emit ApprovalWithdrawn(key);
    }

    function isApprovedCodehash(bytes32 key) public view returns (bool) {
        return _approved[_term][key];
    }

    function waiverKey(bytes32 codehash, bytes32 ruleHash) public pure returns (bytes32) {
        return keccak256(abi.encode(WAIVER_TAG, codehash, ruleHash));
    }

    function _useApproval(bytes32 key) internal {
        _revoke(key);

        emit ApprovalUsed(key);
    }

    function _forgetApprovals() internal {
        ++_term;
    }

    /// @dev Counts the approvals that the oracle may have relied on for this code, and that were then withdrawn.
    function _withdrawalsFor(bytes32 codehash) internal view returns (uint256) {
        return _withdrawals[codehash] + _withdrawals[waiverKey(codehash, STATE_PRESERVED)]
            + _withdrawals[waiverKey(codehash, PRIVILEGE)] + _withdrawals[waiverKey(codehash, UPGRADEABILITY)];
    }

    function _changeKey(Kind kind, address target, uint256 value) internal pure returns (bytes32) {
        return keccak256(abi.encode(kind, target, value));
    }

    function _dataKey(bytes32 codehash, bytes32 dataHash) internal pure returns (bytes32) {
        return keccak256(abi.encode(codehash, dataHash));
    }

    function _revoke(bytes32 key) private {
        require(isApprovedCodehash(key), NotApproved(key));

        delete _approved[_term][key];
    }
}
