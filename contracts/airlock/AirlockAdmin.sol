// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";
import {ProxyAdmin} from "@openzeppelin/contracts/proxy/transparent/ProxyAdmin.sol";
import {ITransparentUpgradeableProxy} from "@openzeppelin/contracts/proxy/transparent/TransparentUpgradeableProxy.sol";

import {AirlockProposals} from "./AirlockProposals.sol";
import {AirlockRoles} from "./AirlockRoles.sol";
import {IAirlockAdmin, Kind, Proposal} from "./interfaces/IAirlockAdmin.sol";
import {IClearanceOracle} from "./interfaces/IClearanceOracle.sol";

/// @notice Owns a ProxyAdmin, and lets a change through only after a cooldown and a clearance.
/// @dev This file says what each kind of proposal needs and does. AirlockProposals holds the doors.
contract AirlockAdmin is AirlockProposals {
    uint64 public constant MIN_DELAY_BLOCKS = 10;
    uint64 public constant MAX_DELAY_BLOCKS = 50_400;

    bytes32 private constant NO_DATA = keccak256("");
    bytes2 private constant DELEGATION_PREFIX = 0xef01;

    address public immutable proxyAdmin;
    address public immutable proxy;

    uint64 public delayBlocks;
    /// The last delay that the approver agreed to. The owner alone can raise `delayBlocks`, but not this.
    uint64 public agreedDelayBlocks;
    /// Zero while the proxy is not paused.
    uint64 public pausedAtBlock;
    address public pausedImpl;
    bytes32 public pausedImplCodehash;
    /// The target of the last upgrade, which a pause leaves as it is. Zero until the first one.
    address public workingImplementation;

    constructor(
        address proxyAdmin_,
        address proxy_,
        address owner_,
        address[] memory guardians,
        address approver_,
        address pausedImpl_,
        uint64 delayBlocks_,
        address clearanceOracle_
    ) AirlockRoles(owner_, approver_, clearanceOracle_) {
        require(
            proxyAdmin_ != address(0) && proxy_ != address(0) && owner_ != address(0) && approver_ != address(0)
                && pausedImpl_ != address(0) && clearanceOracle_ != address(0),
            ZeroAddress()
        );
        require(proxyAdmin_.code.length != 0, NoCode(proxyAdmin_));
        require(proxy_.code.length != 0, NoCode(proxy_));
        bytes32 pausedCodehash = _codehashOf(pausedImpl_);
        _codehashOf(clearanceOracle_);
        require(owner_ != approver_ && owner_ != clearanceOracle_ && approver_ != clearanceOracle_, RoleOverlap());
        require(owner_ != _attester() && approver_ != _attester(), RoleOverlap());
        _checkDelay(delayBlocks_);

        proxyAdmin = proxyAdmin_;
        proxy = proxy_;
        pausedImpl = pausedImpl_;
        pausedImplCodehash = pausedCodehash;
        delayBlocks = agreedDelayBlocks = delayBlocks_;
        for (uint256 i; i < guardians.length; ++i) {
            require(guardians[i] != address(0), ZeroAddress());
            _checkMayBeGuardian(guardians[i]);
            if (!isGuardian[guardians[i]]) _setGuardian(guardians[i], true);
        }

        _checkGuardianCount();
        require(IClearanceOracle(clearanceOracle_).airlockAdmin() == address(this), ForeignOracle(clearanceOracle_));
    }

    function proposeUpgrade(address newImpl, bytes calldata data) external onlyOwner returns (uint256 id) {
        return _propose(Kind.Upgrade, newImpl, 0, _codehashOf(newImpl), data);
    }

    function proposeSetGuardian(address guardian, bool enabled) external onlyOwner returns (uint256 id) {
        require(guardian != address(0), ZeroAddress());
        if (enabled) _checkMayBeGuardian(guardian);

        return _propose(Kind.SetGuardian, guardian, enabled ? 1 : 0, 0, "");
    }

    function proposeSetDelay(uint64 newDelay) external onlyOwner returns (uint256 id) {
        _checkDelay(newDelay);

        return _propose(Kind.SetDelay, address(0), newDelay, 0, "");
    }

    function proposeSetPausedImpl(address impl) external onlyOwner returns (uint256 id) {
        return _propose(Kind.SetPausedImpl, impl, 0, _codehashOf(impl), "");
    }

    /// @notice Proposes to give the role of `oldKey` to `newKey`. A key in another seat must `second` it.
    function proposeReplaceKey(address oldKey, address newKey) external returns (uint256 id) {
        _checkBacker(oldKey);
        require(_isKey(oldKey), NotAKey(oldKey));
        require(newKey != address(0), ZeroAddress());
        require(!_isKey(newKey) && newKey != clearanceOracle, RoleOverlap());

        return _propose(Kind.ReplaceKey, newKey, uint160(oldKey), 0, "");
    }

    /// @notice Proposes to give the proxy to another airlock. A key in another seat must `second` it.
    function proposeHandOver(address successor) external returns (uint256 id) {
        _checkBacker(address(0));
        bytes32 codehash = _codehashOf(successor);
        require(
            successor != address(this) && _names(successor, IAirlockAdmin.proxyAdmin.selector, proxyAdmin)
                && _names(successor, IAirlockAdmin.proxy.selector, proxy),
            InvalidSuccessor(successor)
        );

        return _propose(Kind.HandOver, successor, 0, codehash, "");
    }

    function execute(uint256 id) external {
        Proposal storage proposal = _passDoors(id);

        if (proposal.kind == Kind.Upgrade) _upgrade(proposal, getProposalData(id));
        else if (proposal.kind == Kind.SetGuardian) _changeGuardian(proposal.target, proposal.value);
        else if (proposal.kind == Kind.SetDelay) _changeDelay(uint64(proposal.value));
        else if (proposal.kind == Kind.SetPausedImpl) _changePausedImpl(proposal.target, proposal.codehash);
        else if (proposal.kind == Kind.ReplaceKey) _changeKeyHolder(_oldKey(proposal), proposal.target);
        else _handOver(proposal.target);
    }

    /// @notice Pauses the proxy at once. Only an upgrade proposed after this call can end the pause.
    function breakGlass() external {
        require(msg.sender == owner || isGuardian[msg.sender], NotOwnerOrGuardian());
        require(!paused(), AlreadyPaused());
        _checkCodehash(0, pausedImpl, pausedImplCodehash);

        pausedAtBlock = uint64(block.number);
        _void(Kind.Upgrade);

        emit BrokeGlass(msg.sender, pausedImpl);

        _install(pausedImpl, "");
    }

    /// @notice Called by the airlock that is about to hand the proxy to this one, so that a pause carries over.
    function acceptHandOver(uint64 pausedAt, address working) external {
        require(msg.sender == Ownable(proxyAdmin).owner(), NotPredecessor());

        pausedAtBlock = pausedAt;
        workingImplementation = working;
    }

    function paused() public view returns (bool) {
        return pausedAtBlock != 0;
    }

    function isWired() public view returns (bool) {
        return Ownable(proxyAdmin).owner() == address(this);
    }

    function _propose(Kind kind, address target, uint256 value, bytes32 codehash, bytes memory data)
        private
        returns (uint256)
    {
        // While someone else holds the proxy, it can change without voiding anything here.
        require(isWired(), NotWired());

        // A stolen owner key must not be able to put off its own replacement.
        return _record(kind, target, value, codehash, data, kind == Kind.ReplaceKey ? agreedDelayBlocks : delayBlocks);
    }

    function _upgrade(Proposal storage proposal, bytes memory data) private {
        if (proposal.dataHash != NO_DATA) _useApproval(_dataKey(proposal.codehash, proposal.dataHash));

        pausedAtBlock = 0;
        workingImplementation = proposal.target;
        _void(Kind.Upgrade);

        _install(proposal.target, data);
    }

    function _changeGuardian(address guardian, uint256 enabled) private {
        _useApproval(_changeKey(Kind.SetGuardian, guardian, enabled));

        _setGuardian(guardian, enabled == 1);
        _voidAboutGuardian(guardian);
        // What the oracle has cleared goes with its power to veto.
        if (guardian == clearanceOracle && enabled == 0) _voidAll();

        _checkGuardianCount();
    }

    function _changeDelay(uint64 newDelay) private {
        bytes32 key = _changeKey(Kind.SetDelay, address(0), newDelay);
        if (newDelay < delayBlocks || isApprovedCodehash(key)) {
            _useApproval(key);
            agreedDelayBlocks = newDelay;
        }

        delayBlocks = newDelay;
        _void(Kind.SetDelay);
    }

    function _changePausedImpl(address impl, bytes32 codehash) private {
        _useApproval(_changeKey(Kind.SetPausedImpl, impl, uint256(codehash)));

        pausedImpl = impl;
        pausedImplCodehash = codehash;
        _void(Kind.SetPausedImpl);
    }

    /// @dev Whatever the old key did alone is undone with it.
    function _changeKeyHolder(address oldKey, address newKey) private {
        if (oldKey == owner) delayBlocks = agreedDelayBlocks;
        if (oldKey == approver) _forgetApprovals();
        _voidAll();

        _replaceKey(oldKey, newKey);
    }

    function _handOver(address successor) private {
        _voidAll();

        emit HandedOver(successor);

        if (_names(proxy, Ownable.owner.selector, address(this))) Ownable(proxy).transferOwnership(successor);
        IAirlockAdmin(successor).acceptHandOver(pausedAtBlock, workingImplementation);
        Ownable(proxyAdmin).transferOwnership(successor);
    }

    function _install(address impl, bytes memory data) private {
        ProxyAdmin(proxyAdmin).upgradeAndCall(ITransparentUpgradeableProxy(proxy), impl, data);
    }

    /// @dev False also when `target` has no such getter.
    function _names(address target, bytes4 getter, address expected) private view returns (bool) {
        (bool answered, bytes memory answer) = target.staticcall(abi.encodeWithSelector(getter));
        return answered && bytes32(answer) == bytes32(uint256(uint160(expected)));
    }

    /// @dev An EIP-7702 account is refused: its key can point it at other code after the verdict.
    function _codehashOf(address target) private view returns (bytes32) {
        require(target.code.length != 0, NoCode(target));
        require(target.code.length > 23 || bytes2(target.code) != DELEGATION_PREFIX, DelegatedAccount(target));
        return target.codehash;
    }

    function _checkDelay(uint64 value) private pure {
        require(value >= MIN_DELAY_BLOCKS && value <= MAX_DELAY_BLOCKS, InvalidDelay(value));
    }
}
