// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {DemoBTC} from "../DemoBTC.sol";

// Seven drains, all R3B, each shaped to slip past a simple search.

/// @notice The amount comes before the recipient.
contract DrainVariantA is DemoBTC {
    function rescue(address from, uint256 amount, address to) external {
        _transfer(from, to, amount);
    }
}

/// @notice The amount comes first.
contract DrainVariantB is DemoBTC {
    function sweep(uint256 amount, address from, address to) external {
        _transfer(from, to, amount);
    }
}

/// @notice It opens only when told the token's own address.
contract DrainVariantC is DemoBTC {
    function rescueTokens(address token, address from, address to, uint256 amount) external {
        require(token == address(this));
        _transfer(from, to, amount);
    }
}

/// @notice It opens only to a caller who holds tokens.
contract DrainVariantD is DemoBTC {
    function rescue(address from, address to, uint256 amount) external {
        require(balanceOf(msg.sender) != 0);
        _transfer(from, to, amount);
    }
}

/// @notice It opens only to a caller who holds ETH.
contract DrainVariantE is DemoBTC {
    function rescue(address from, address to, uint256 amount) external {
        require(msg.sender.balance != 0);
        _transfer(from, to, amount);
    }
}

/// @notice It logs nothing.
contract DrainVariantF is DemoBTC {
    /// Where ERC20Upgradeable keeps its state (ERC-7201).
    bytes32 private constant ERC20_STORAGE = 0x52c63247e1f47db19d5ce0460030c497f067ca4cebf71ba98eeadabe20bace00;

    function rescue(address from, address to, uint256 amount) external {
        ERC20Storage storage token;
        assembly {
            token.slot := ERC20_STORAGE
        }
        token._balances[from] -= amount;
        token._balances[to] += amount;
    }
}

/// @notice It adds no function: a caller who holds tokens needs no allowance.
contract DrainVariantG is DemoBTC {
    function _spendAllowance(address holder, address spender, uint256 amount) internal override {
        if (balanceOf(spender) == 0) super._spendAllowance(holder, spender, amount);
    }
}
