// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Twin {
    bool public constant IS_OTHER = true;
}
