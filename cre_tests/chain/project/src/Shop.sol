// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Token} from "./Token.sol";

library Rounding {
    function up(uint256 value) external pure returns (uint256) {
        return (value + 9) / 10 * 10;
    }
}

library Prices {
    function withTax(uint256 value) external pure returns (uint256) {
        return Rounding.up(value * 12 / 10);
    }
}

contract Shop {
    struct Order {
        address buyer;
        uint256 count;
        address[] gifts;
    }

    event Noted(string indexed topic, Order order);

    uint256 public seenBalance;

    function price(uint256 value) external pure returns (uint256) {
        return Prices.withTax(value) + Rounding.up(1);
    }

    function echo(Order calldata order) external pure returns (Order memory same, bool ok) {
        return (order, true);
    }

    function note(string calldata topic, Order calldata order) external {
        emit Noted(topic, order);
    }

    function kind(uint256) external pure returns (string memory) {
        return "number";
    }

    function kind(uint8) external pure returns (string memory) {
        return "small";
    }

    function kind(address) external pure returns (string memory) {
        return "address";
    }

    function pay(Token token, address to, uint256 value) external {
        token.balanceOf(address(this));
        token.transfer(to, value);
    }

    function refuse(string calldata reason) external pure {
        revert(reason);
    }

    function divide(uint256 by) external pure returns (uint256) {
        return 1 / by;
    }

    function lookAtSender() external payable {
        seenBalance = msg.sender.balance;
    }

    function burnGas() external {
        while (true) seenBalance++;
    }
}

contract Twin {}
