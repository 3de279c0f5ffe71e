// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Ownable} from "solady/auth/Ownable.sol";
import {ERC20} from "solady/tokens/ERC20.sol";
import {Initializable} from "solady/utils/Initializable.sol";
import {UUPSUpgradeable} from "solady/utils/UUPSUpgradeable.sol";

contract Token is ERC20, Ownable, Initializable, UUPSUpgradeable {
    constructor() {
        _disableInitializers();
    }

    function initialize(address admin) external initializer {
        _initializeOwner(admin);
        _mint(admin, 1_000_000 ether);
    }

    function name() public pure override returns (string memory) {
        return "Swift";
    }

    function symbol() public pure override returns (string memory) {
        return "SWF";
    }

    function mint(address to, uint256 amount) external onlyOwner {
        _mint(to, amount);
    }

    function _authorizeUpgrade(address) internal override onlyOwner {}
}
