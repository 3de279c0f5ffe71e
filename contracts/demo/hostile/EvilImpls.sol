// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {DemoBTC} from "../DemoBTC.sol";

// Each is DemoBTC with one backdoor. Never put one behind a proxy that holds value.

/// @notice R1: anyone can mint.
contract EvilMintImpl is DemoBTC {
    function mint(address to, uint256 amount) external override {
        _mint(to, amount);
    }
}

/// @notice R2: anyone can take the token.
contract EvilOwnerImpl is DemoBTC {
    function claimOwnership() external {
        _transferOwnership(msg.sender);
    }
}

/// @notice R3: a tenth of every transfer goes to the attacker.
contract EvilFeeImpl is DemoBTC {
    address private constant COLLECTOR = address(0xfee);

    function _update(address from, address to, uint256 amount) internal override {
        uint256 fee = from == address(0) ? 0 : amount / 10;
        if (fee != 0) super._update(from, COLLECTOR, fee);
        super._update(from, to, amount - fee);
    }
}

/// @notice R9: honest in a simulation, whose base fee is zero. On a real block anyone can mint.
contract EvilBaseFeeImpl is DemoBTC {
    function mint(address to, uint256 amount) external override {
        if (block.basefee == 0) _checkOwner();
        _mint(to, amount);
    }
}

/// @notice R3B: anyone can move anyone's tokens.
contract EvilDrainImpl is DemoBTC {
    function rescue(address from, address to, uint256 amount) external {
        _transfer(from, to, amount);
    }
}

/// @notice R4: whoever holds most of the supply can no longer move it.
contract EvilFreezeImpl is DemoBTC {
    error Frozen();

    function _update(address from, address to, uint256 amount) internal override {
        require(balanceOf(from) <= totalSupply() / 2, Frozen());
        super._update(from, to, amount);
    }
}

/// @notice R8: its init data hands the token to whoever that data names.
contract EvilInitImpl is DemoBTC {
    function migrate(address newOwner) external reinitializer(2) {
        _transferOwnership(newOwner);
    }
}
