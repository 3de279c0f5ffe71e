// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {OwnableUpgradeable} from "@openzeppelin/contracts-upgradeable/access/OwnableUpgradeable.sol";
import {ERC20Upgradeable} from "@openzeppelin/contracts-upgradeable/token/ERC20/ERC20Upgradeable.sol";

/// @notice The token that the demo protects.
contract DemoBTC is ERC20Upgradeable, OwnableUpgradeable {
    error LengthMismatch();

    constructor() {
        _disableInitializers();
    }

    function initialize(address initialOwner, address[] calldata holders, uint256[] calldata amounts)
        external
        initializer
    {
        require(holders.length == amounts.length, LengthMismatch());

        __ERC20_init("DemoBTC", "dBTC");
        __Ownable_init(initialOwner);
        for (uint256 i; i < holders.length; ++i) {
            _mint(holders[i], amounts[i]);
        }
    }

    function mint(address to, uint256 amount) external virtual onlyOwner {
        _mint(to, amount);
    }

    function decimals() public pure override returns (uint8) {
        return 8;
    }
}
