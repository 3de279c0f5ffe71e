// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {DemoBTC} from "./DemoBTC.sol";

/// @notice Where `breakGlass` points the demo token: balances can be read, and none can change.
contract PausedImpl is DemoBTC {
    error TokenPaused();

    function _update(address, address, uint256) internal pure override {
        revert TokenPaused();
    }
}
