// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {DemoBTC} from "./DemoBTC.sol";

/// @notice Changes the token's identity on purpose, which takes a waiver of R10.
contract RenamedImpl is DemoBTC {
    function symbol() public pure override returns (string memory) {
        return "dXBT";
    }
}
