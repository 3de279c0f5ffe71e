// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {AirlockAdmin} from "../contracts/airlock/AirlockAdmin.sol";
import {IAirlockAdmin as I, Kind, Proposal, Status} from "../contracts/airlock/interfaces/IAirlockAdmin.sol";
import {AirlockTest} from "./support/AirlockTest.sol";

contract ProposingTest is AirlockTest {
    function testFuzz_recordsAnUpgrade(bytes calldata data, uint32 number) public {
        vm.roll(number);
        uint64 ready = uint64(number) + DELAY;

        vm.expectEmit(address(airlock));
        emit I.Proposed(1, Kind.Upgrade, v2, 0, data, v2.codehash, ready);
        vm.prank(OWNER);
        uint256 id = airlock.proposeUpgrade(v2, data);

        Proposal memory expected =
            Proposal(Kind.Upgrade, Status.Pending, OWNER, v2, 0, v2.codehash, keccak256(data), number, ready, 0);
        vm.assertEq(abi.encode(airlock.getProposal(id)), abi.encode(expected));
        vm.assertEq(airlock.getProposalData(id), data);
        vm.assertEq(airlock.proposalDigest(id), keccak256(abi.encode(0, v2, 0, v2.codehash, keccak256(data), number)));
        vm.assertEq(airlock.nextId(), 2);
    }

    function test_recordsEachChange() public {
        assertTerms(proposeGuardian(NEW_KEY, true), Kind.SetGuardian, NEW_KEY, 1, 0);
        assertTerms(proposeGuardian(GUARDIAN, false), Kind.SetGuardian, GUARDIAN, 0, 0);
        assertTerms(proposeDelay(40), Kind.SetDelay, address(0), 40, 0);
        assertTerms(proposePausedImpl(v2), Kind.SetPausedImpl, v2, 0, v2.codehash);
    }

    function test_anUnknownProposalIsAllZeros() public view {
        vm.assertEq(abi.encode(airlock.getProposal(7)), new bytes(320));
    }

    function test_shortCodeIsNoDelegation() public {
        vm.etch(STRANGER, hex"00");
        vm.assertEq(proposeUpgrade(STRANGER), 1);
    }

    function testFuzz_delayBounds(uint16 delay) public {
        if (delay < 10 || delay > 50_400) vm.expectRevert(abi.encodeWithSelector(I.InvalidDelay.selector, delay));
        vm.prank(OWNER);
        airlock.proposeSetDelay(delay);
    }

    function test_delayBoundsAreInclusive() public {
        proposeDelay(10);
        vm.assertEq(proposeDelay(50_400), 2);
    }

    function testFuzz_revert_notOwner(address caller) public {
        vm.assume(caller != OWNER);
        vm.startPrank(caller);
        vm.expectRevert(I.NotOwner.selector);
        airlock.proposeUpgrade(v2, "");
        vm.expectRevert(I.NotOwner.selector);
        airlock.proposeSetGuardian(NEW_KEY, true);
        vm.expectRevert(I.NotOwner.selector);
        airlock.proposeSetDelay(40);
        vm.expectRevert(I.NotOwner.selector);
        airlock.proposeSetPausedImpl(v2);
    }

    function test_revert_noCode() public {
        refusesTarget(abi.encodeWithSelector(I.NoCode.selector, STRANGER));
    }

    function test_revert_delegatedAccount() public {
        vm.etch(STRANGER, abi.encodePacked(hex"ef0100", v2));
        refusesTarget(abi.encodeWithSelector(I.DelegatedAccount.selector, STRANGER));
    }

    function test_revert_zeroGuardian() public {
        vm.expectRevert(I.ZeroAddress.selector);
        vm.prank(OWNER);
        airlock.proposeSetGuardian(address(0), true);
    }

    function test_revert_notWired() public {
        (AirlockAdmin unwired,) = newAirlock();
        vm.expectRevert(I.NotWired.selector);
        vm.prank(OWNER);
        unwired.proposeUpgrade(v2, "");
    }

    function test_revert_digestOfUnknownProposal() public {
        vm.expectRevert(abi.encodeWithSelector(I.UnknownProposal.selector, 1));
        airlock.proposalDigest(1);
    }

    function refusesTarget(bytes memory error_) private {
        vm.startPrank(OWNER);
        vm.expectRevert(error_);
        airlock.proposeUpgrade(STRANGER, "");
        vm.expectRevert(error_);
        airlock.proposeSetPausedImpl(STRANGER);
        vm.expectRevert(error_);
        airlock.proposeHandOver(STRANGER);
    }

    function assertTerms(uint256 id, Kind kind, address target, uint256 value, bytes32 codehash) private view {
        Proposal memory p = airlock.getProposal(id);
        vm.assertEq(
            abi.encode(p.kind, p.target, p.value, p.codehash, p.dataHash),
            abi.encode(kind, target, value, codehash, keccak256(""))
        );
    }
}
