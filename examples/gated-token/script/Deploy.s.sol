// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {TransparentUpgradeableProxy} from "@openzeppelin/contracts/proxy/transparent/TransparentUpgradeableProxy.sol";

import {Token} from "../src/Token.sol";

/// With forge-std, inherit its Script instead.
interface Vm {
    function startBroadcast() external;
    function stopBroadcast() external;
}

contract Deploy {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function run() external returns (address proxy) {
        vm.startBroadcast();
        bytes memory initialization = abi.encodeCall(Token.initialize, (msg.sender));
        proxy = address(new TransparentUpgradeableProxy(address(new Token()), msg.sender, initialization));
        vm.stopBroadcast();
    }
}
