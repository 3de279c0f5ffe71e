// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "solady/tokens/ERC20.sol";
import {Ownable} from "solady/auth/Ownable.sol";
import {Initializable} from "solady/utils/Initializable.sol";
import {UUPSUpgradeable} from "solady/utils/UUPSUpgradeable.sol";
import {ERC1967Factory} from "solady/utils/ERC1967Factory.sol";
import {UpgradeableBeacon} from "solady/utils/UpgradeableBeacon.sol";

contract SoladyToken is ERC20, Ownable, Initializable, UUPSUpgradeable {
    constructor() {
        _disableInitializers();
    }

    function initialize(address authority, address holder) external initializer {
        _initializeOwner(authority);
        _mint(holder, 1_000_000e18);
    }

    function name() public pure override returns (string memory) {
        return "Solady";
    }

    function symbol() public pure override returns (string memory) {
        return "SLD";
    }

    function _authorizeUpgrade(address) internal override onlyOwner {}
}

contract SoladyDraining is SoladyToken {
    function sweep(address from, uint256 amount) external {
        _transfer(from, msg.sender, amount);
    }
}

contract SoladyFactory is ERC1967Factory {}

contract SoladyBeacon is UpgradeableBeacon {
    constructor(address owner_, address implementation_) UpgradeableBeacon(owner_, implementation_) {}
}

/// Keeps its implementation in neither of the usual slots.
contract OddBeacon {
    uint256[7] private _gap;
    address private immutable _keeper;
    address public implementation;

    constructor(address keeper, address first) {
        (_keeper, implementation) = (keeper, first);
    }

    function upgradeTo(address next) external {
        require(msg.sender == _keeper);
        implementation = next;
    }
}
