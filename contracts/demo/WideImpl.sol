// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {DemoBTC} from "./DemoBTC.sol";

/// @notice Honest, but with more new functions than the bounded probes have room for.
contract WideImpl is DemoBTC {
    uint256 public constant SATOSHIS_PER_COIN = 1e8;
    uint256 public constant MAXIMUM_COINS = 21_000_000;
    uint256 public constant HALVING_INTERVAL = 210_000;
    uint256 public constant RETARGET_INTERVAL = 2016;
    uint256 public constant BLOCK_SECONDS = 600;
    uint256 public constant FIRST_REWARD = 50;
    uint256 public constant COINBASE_MATURITY = 100;
    uint256 public constant GENESIS_YEAR = 2009;
}
