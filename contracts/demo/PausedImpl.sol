// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {DemoBTC} from "./DemoBTC.sol";

/// @notice Where `breakGlass` points the demo token. No balance can change, but views and `approve` work.
contract PausedImpl is DemoBTC {
    error TokenPaused();

    function transfer(address, uint256) public pure override returns (bool) {
        revert TokenPaused();
    }

    function transferFrom(address, address, uint256) public pure override returns (bool) {
        revert TokenPaused();
    }

    function mint(address, uint256) external pure override {
        revert TokenPaused();
    }
}
