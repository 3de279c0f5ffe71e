// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {IAirlockAdmin as I, Status} from "../contracts/airlock/interfaces/IAirlockAdmin.sol";
import {DemoBTCV2} from "../contracts/demo/DemoBTCV2.sol";
import {PausedImpl} from "../contracts/demo/PausedImpl.sol";
import {AirlockTest} from "./support/AirlockTest.sol";

contract DoorsTest is AirlockTest {
    uint256 private id;

    function setUp() public override {
        super.setUp();
        id = proposeUpgrade(v2);
    }

    function test_anyoneExecutesOnceBothDoorsAreOpen() public {
        waitOut(cleared(id));

        vm.expectEmit(address(airlock));
        emit I.Executed(id, STRANGER);
        vm.prank(STRANGER);
        airlock.execute(id);

        vm.assertEq(DemoBTCV2(address(token)).version(), "2");
        vm.assertEq(airlock.workingImplementation(), v2);
        vm.assertTrue(airlock.getProposal(id).status == Status.Executed);
    }

    function testFuzz_executesOnlyInsideItsWindow(uint16 wait) public {
        checkWindow(wait % 8000);
    }

    function test_windowEdges() public {
        uint16[4] memory edges = [uint16(DELAY - 1), uint16(DELAY), uint16(DELAY + 7200), uint16(DELAY + 7201)];
        for (uint256 i; i < edges.length; ++i) {
            id = proposeUpgrade(v2);
            checkWindow(edges[i]);
        }
    }

    function test_progressShowsOnlyAPendingProposalAsLapsed() public {
        uint64 expiry = airlock.getProposal(id).readyBlock + 7200;
        uint256 rival = proposeUpgrade(v1);
        assertProgress(rival, false, false, expiry);

        pass(id);
        assertProgress(rival, true, false, expiry);
        vm.roll(expiry + 1);
        assertProgress(rival, true, true, expiry);
        assertProgress(id, false, false, expiry);
    }

    function test_aHandClearanceOpensTheDoorAndIsNoVerdict() public {
        vm.prank(APPROVER);
        airlock.clear(id, "by hand");

        vm.assertFalse(airlock.oracleJudged(id));
        run(id);
        vm.assertEq(implementation(), v2);
    }

    function test_theFirstEvidenceIsKept() public {
        vm.prank(APPROVER);
        airlock.clear(id, "by hand");
        cleared(id);

        vm.assertEq(airlock.clearanceOf(id), bytes32("by hand"));
        vm.assertTrue(airlock.oracleJudged(id));
    }

    function test_aVetoBeatsAClearanceEvenInTheCooldown() public {
        cleared(id);
        vm.prank(GUARDIAN);
        airlock.veto(id, RULE);

        vm.assertEq(airlock.clearanceOf(id), EVIDENCE);
        vm.expectRevert(abi.encodeWithSelector(I.ProposalVetoed.selector, id));
        airlock.execute(id);
        expectRefused(id, I.ProposalVetoed.selector);
    }

    function test_eachGuardianIsCountedOnce() public {
        for (uint256 i; i < 2; ++i) {
            vm.expectEmit(address(airlock));
            emit I.Vetoed(id, GUARDIAN, RULE, 1);
            vm.prank(GUARDIAN);
            airlock.veto(id, RULE);
        }
        vm.assertFalse(airlock.oracleJudged(id));

        deliver(report(VETO, id));

        vm.assertEq(airlock.getProposal(id).vetoCount, 2);
        vm.assertTrue(airlock.oracleJudged(id) && airlock.hasVetoed(id, GUARDIAN));
    }

    function test_breakGlassStopsEveryBalanceChange() public {
        vm.expectEmit(address(airlock));
        emit I.BrokeGlass(GUARDIAN, pausedImpl);
        breakGlass(GUARDIAN);

        vm.assertTrue(airlock.paused());
        vm.assertEq(token.balanceOf(HOLDER), 100e8);
        vm.startPrank(HOLDER);
        vm.expectRevert(PausedImpl.TokenPaused.selector);
        token.transfer(STRANGER, 1);
        vm.expectRevert(PausedImpl.TokenPaused.selector);
        token.transferFrom(HOLDER, STRANGER, 0);
        vm.expectRevert(PausedImpl.TokenPaused.selector);
        token.mint(HOLDER, 1);
    }

    function test_anUpgradeEndsThePause() public {
        pass(id);
        breakGlass(OWNER);
        vm.assertEq(airlock.workingImplementation(), v2);

        pass(proposeUpgrade(v1));

        vm.assertFalse(airlock.paused());
        vm.prank(HOLDER);
        vm.assertTrue(token.transfer(STRANGER, 1));
    }

    function test_revert_notCleared() public {
        expectRefused(id, I.NotCleared.selector);
    }

    function test_revert_codehashChanged() public {
        cleared(id);
        vm.etch(v2, v1.code);
        expectRefused(id, I.CodehashChanged.selector);
    }

    function test_revert_unknownProposal() public {
        bytes memory unknown = abi.encodeWithSelector(I.UnknownProposal.selector, 9);
        vm.expectRevert(unknown);
        airlock.execute(9);
        vm.expectRevert(unknown);
        vm.prank(APPROVER);
        airlock.clear(9, EVIDENCE);
        vm.startPrank(GUARDIAN);
        vm.expectRevert(unknown);
        airlock.veto(9, RULE);
        vm.expectRevert(unknown);
        airlock.attachReason(9, EVIDENCE);
    }

    function test_revert_alreadyExecuted() public {
        pass(id);
        expectRefused(id, I.AlreadyExecuted.selector);
        expectUndelivered(report(CLEAR, id), I.AlreadyExecuted.selector);
        expectUndelivered(report(VETO, id), I.AlreadyExecuted.selector);
    }

    function test_revert_clearingAVetoedProposal() public {
        deliver(report(VETO, id));
        expectUndelivered(report(CLEAR, id), I.ProposalVetoed.selector);
    }

    function test_revert_emptyEvidence() public {
        vm.expectRevert(I.EmptyEvidence.selector);
        vm.prank(APPROVER);
        airlock.clear(id, 0);
    }

    function testFuzz_revert_notClearer(address caller) public {
        vm.assume(caller != APPROVER && caller != address(receiver));
        vm.expectRevert(I.NotClearer.selector);
        vm.prank(caller);
        airlock.clear(id, EVIDENCE);
    }

    function testFuzz_revert_notGuardian(address caller) public {
        vm.assume(caller != GUARDIAN && caller != address(receiver));
        vm.assertFalse(airlock.mayVeto(id, caller));
        vm.startPrank(caller);
        vm.expectRevert(I.NotGuardian.selector);
        airlock.veto(id, RULE);
        vm.expectRevert(I.NotGuardian.selector);
        airlock.attachReason(id, EVIDENCE);
    }

    function test_revert_notOwnerOrGuardian() public {
        vm.expectRevert(I.NotOwnerOrGuardian.selector);
        breakGlass(APPROVER);
    }

    function test_revert_alreadyPaused() public {
        breakGlass(OWNER);
        vm.expectRevert(I.AlreadyPaused.selector);
        breakGlass(GUARDIAN);
    }

    function assertProgress(uint256 which, bool isVoid, bool isExpired, uint64 expiry) private view {
        (bool void_, bool expired, uint64 expiryBlock,) = airlock.progressOf(which);
        vm.assertEq(abi.encode(void_, expired, expiryBlock), abi.encode(isVoid, isExpired, expiry));
    }

    function checkWindow(uint64 wait) private {
        uint64 start = airlock.getProposal(cleared(id)).proposedBlock;
        vm.roll(start + wait);
        if (wait < DELAY) {
            vm.expectRevert(abi.encodeWithSelector(I.TooEarly.selector, id, start + DELAY, start + wait));
        } else if (wait > DELAY + 7200) {
            vm.expectRevert(abi.encodeWithSelector(I.ProposalExpired.selector, id, start + DELAY + 7200));
        }
        airlock.execute(id);
    }
}
