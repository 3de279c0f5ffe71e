// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20Upgradeable} from "upgradeable-4/token/ERC20/ERC20Upgradeable.sol";
import {OwnableUpgradeable} from "upgradeable-4/access/OwnableUpgradeable.sol";
import {UUPSUpgradeable} from "upgradeable-4/proxy/utils/UUPSUpgradeable.sol";

contract Uups4 is ERC20Upgradeable, OwnableUpgradeable, UUPSUpgradeable {
    function initialize(address authority, address holder) external initializer {
        __ERC20_init("Four", "FOUR");
        _transferOwnership(authority);
        _mint(holder, 1_000_000e18);
    }

    function _authorizeUpgrade(address) internal override onlyOwner {}
}
