// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

/// @notice A paused implementation that fits any storage layout, because it reads none.
/// @dev Views revert too. Answering them without knowing the layout would report every balance as zero.
contract HaltedImpl {
    error Halted();

    fallback() external {
        revert Halted();
    }
}
