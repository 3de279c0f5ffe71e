// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {ERC1967Proxy} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";
import {BeaconProxy} from "@openzeppelin/contracts/proxy/beacon/BeaconProxy.sol";
import {UpgradeableBeacon} from "@openzeppelin/contracts/proxy/beacon/UpgradeableBeacon.sol";
import {TransparentUpgradeableProxy} from "@openzeppelin/contracts/proxy/transparent/TransparentUpgradeableProxy.sol";
import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";

// The harness builds only the contracts that this file declares, hence the four empty heirs.

contract Transparent is TransparentUpgradeableProxy {
    constructor(address logic, address owner, bytes memory data) TransparentUpgradeableProxy(logic, owner, data) {}
}

contract Minimal is ERC1967Proxy {
    constructor(address logic, bytes memory data) ERC1967Proxy(logic, data) {}
}

contract Beacon is UpgradeableBeacon {
    constructor(address logic, address owner) UpgradeableBeacon(logic, owner) {}
}

contract BeaconFollower is BeaconProxy {
    constructor(address beacon, bytes memory data) BeaconProxy(beacon, data) {}
}

contract Foreign is ERC20 {
    constructor(address holder) ERC20("Foreign", "FRN") {
        _mint(holder, 1_000_000 ether);
    }
}

/// Makes any call for anyone. When called back, it makes the call that it was armed with, and then agrees.
contract Relay {
    address private target;
    bytes private payload;

    function relay(address to, bytes calldata data) external payable returns (bytes memory) {
        return Address.functionCallWithValue(to, data, msg.value);
    }

    function arm(address to, bytes calldata data) external {
        (target, payload) = (to, data);
    }

    function onFlashLoan(address, address, uint256, uint256, bytes calldata) external returns (bytes32) {
        _fire();
        return keccak256("ERC3156FlashBorrower.onFlashLoan");
    }

    receive() external payable {
        _fire();
    }

    fallback(bytes calldata) external payable returns (bytes memory) {
        _fire();
        return abi.encode(msg.sig);
    }

    function _fire() private {
        address to = target;
        delete target;
        if (to != address(0)) Address.functionCall(to, payload);
    }
}

/// Code for a successful attacker to run in the proxy's place: it writes any slot.
contract Scribbler {
    function scribble(uint256 slot, uint256 value) external {
        assembly {
            sstore(slot, value)
        }
    }

    function proxiableUUID() external pure returns (bytes32) {
        return bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1);
    }
}
