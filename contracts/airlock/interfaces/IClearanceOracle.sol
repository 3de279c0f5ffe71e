// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

/// @notice What an airlock needs from its receiver.
interface IClearanceOracle {
    function setAttester(address newAttester) external;

    function airlockAdmin() external view returns (address);
    function attester() external view returns (address);
}
