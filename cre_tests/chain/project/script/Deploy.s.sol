// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Token} from "../src/Token.sol";

interface Vm {
    function startBroadcast() external;
}

contract Deploy {
    error NoSupply();

    function run(uint256 supply) external returns (Token token, address deployer) {
        if (supply == 0) revert NoSupply();
        Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).startBroadcast();
        return (new Token(supply), msg.sender);
    }
}
