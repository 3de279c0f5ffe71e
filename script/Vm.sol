// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

/// @notice The Foundry cheatcodes that the deploy script uses. forge-std has no official npm package.
interface ScriptVm {
    function startBroadcast(address sender) external;
    function stopBroadcast() external;

    function load(address target, bytes32 slot) external view returns (bytes32);
    function getNonce(address account) external view returns (uint64);
    function computeCreateAddress(address deployer, uint256 nonce) external pure returns (address);
}

address constant CHEATCODES = 0x7109709ECfa91a80626fF3989D68f67F5b1DD12D;
