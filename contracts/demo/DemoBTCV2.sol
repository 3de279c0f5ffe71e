// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {DemoBTC} from "./DemoBTC.sol";

/// @notice The honest upgrade.
contract DemoBTCV2 is DemoBTC {
    function version() external pure returns (string memory) {
        return "2";
    }
}
