// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {AirlockAdmin} from "../contracts/airlock/AirlockAdmin.sol";
import {AirlockReceiver} from "../contracts/airlock/AirlockReceiver.sol";
import {IAirlockAdmin as I, Kind} from "../contracts/airlock/interfaces/IAirlockAdmin.sol";
import {EvilInitImpl, EvilMintImpl} from "../contracts/demo/hostile/EvilImpls.sol";
import {AirlockTest} from "./support/AirlockTest.sol";

// Each test plays one attack from docs/threat-model.md, and shows where it stops.

contract StaleProposalAttacks is AirlockTest {
    function test_executingAForgottenClearance() public {
        uint256 id = cleared(proposeUpgrade(v2));
        vm.roll(vm.getBlockNumber() + 100_000);

        expectRefused(id, I.ProposalExpired.selector);
        expectUndelivered(report(CLEAR, id), I.ProposalExpired.selector);
    }

    function test_endingAPauseWithAnOldClearance() public {
        uint256 id = cleared(proposeUpgrade(v2));
        breakGlass(GUARDIAN);

        expectRefused(id, I.ProposalVoid.selector);
        vm.assertEq(implementation(), pausedImpl);
    }

    function test_rollingBackToAnOlderClearedUpgrade() public {
        uint256 older = cleared(proposeUpgrade(v1));
        pass(proposeUpgrade(v2));

        expectRefused(older, I.ProposalVoid.selector);
        vm.assertEq(implementation(), v2);
    }

    function test_revivingAVoidUpgradeByRestoringItsBasis() public {
        uint256 stale = cleared(proposeUpgrade(v2));
        breakGlass(OWNER);
        pass(proposeUpgrade(v1));

        expectRefused(stale, I.ProposalVoid.selector);
    }

    function test_shorteningTheDelayWithAStaleLongerOne() public {
        uint256 stale = cleared(proposeDelay(DELAY + 1));
        pass(proposeDelay(1000));

        expectRefused(stale, I.ProposalVoid.selector);
        vm.assertEq(airlock.delayBlocks(), 1000);
    }
}

contract ApprovalAttacks is AirlockTest {
    function test_reusingAnApprovedChange() public {
        approve(changeKey(Kind.SetDelay, address(0), 10));
        pass(proposeDelay(10));
        pass(proposeDelay(1000));

        expectRefused(cleared(proposeDelay(10)), I.NotApproved.selector);
    }

    function test_executingAChangeWhoseApprovalWasWithdrawn() public {
        bytes32 key = changeKey(Kind.SetGuardian, GUARDIAN, 0);
        approve(key);
        uint256 id = cleared(proposeGuardian(GUARDIAN, false));
        vm.prank(APPROVER);
        airlock.withdrawApproval(key);

        expectRefused(id, I.NotApproved.selector);
        vm.assertTrue(airlock.mayVeto(id, GUARDIAN));
    }

    function test_executingCodeWhoseApprovalOrWaiverWasWithdrawn() public {
        bytes32[4] memory keys = [
            v2.codehash,
            airlock.waiverKey(v2.codehash, keccak256("GUARD/R10_STATE_PRESERVED")),
            airlock.waiverKey(v2.codehash, PRIVILEGE),
            airlock.waiverKey(v2.codehash, keccak256("GUARD/R12_UPGRADEABILITY"))
        ];
        for (uint256 i; i < keys.length; ++i) {
            approve(keys[i]);
            uint256 id = cleared(proposeUpgrade(v2));
            vm.prank(APPROVER);
            airlock.withdrawApproval(keys[i]);

            expectRefused(id, I.ProposalVoid.selector);
        }
    }

    function test_takingTheTokenWithMistakenlyClearedInitData() public {
        address impl = address(new EvilInitImpl());
        bytes memory data = abi.encodeCall(EvilInitImpl.migrate, (STRANGER));
        approve(impl.codehash);
        uint256 id = cleared(proposeUpgrade(impl, data));

        expectRefused(id, I.NotApproved.selector);

        // Only the approver's word on this very data lets it run, once.
        bytes32 key = keccak256(abi.encode(impl.codehash, keccak256(data)));
        approve(key);
        run(id);
        vm.assertEq(token.owner(), STRANGER);
        vm.assertFalse(airlock.isApprovedCodehash(key));
    }

    function test_swappingThePausedCodeAfterItsApproval() public {
        approve(changeKey(Kind.SetPausedImpl, v2, uint256(v2.codehash)));
        vm.etch(v2, type(EvilMintImpl).runtimeCode);

        expectRefused(cleared(proposePausedImpl(v2)), I.NotApproved.selector);
    }

    function test_swappingThePausedCodeAndBreakingTheGlass() public {
        vm.etch(pausedImpl, type(EvilMintImpl).runtimeCode);

        vm.expectPartialRevert(I.CodehashChanged.selector);
        breakGlass(OWNER);
    }

    function test_clearingThroughAnOracleThatCannotVeto() public {
        uint256 earlier = cleared(proposeUpgrade(v2));
        changeGuardian(address(receiver), false);

        expectRefused(earlier, I.ProposalVoid.selector);
        expectUndelivered(report(CLEAR, proposeUpgrade(v2)), I.OracleCannotVeto.selector);
    }
}

contract StolenKeyAttacks is AirlockTest {
    function test_aGuardianPausesAndVetoesEverything() public {
        breakGlass(GUARDIAN);
        uint256 unapproved = proposeGuardian(GUARDIAN, false);
        vm.prank(GUARDIAN);
        airlock.veto(unapproved, RULE);

        approve(changeKey(Kind.SetGuardian, GUARDIAN, 0));
        uint256 removal = proposeGuardian(GUARDIAN, false);
        expectBarred(removal, GUARDIAN);
        pass(removal);

        assertUnpausesForGood(GUARDIAN);
    }

    function test_theOnlyGuardianHidesBehindTheMinimumCount() public {
        changeGuardian(address(receiver), false);
        breakGlass(GUARDIAN);

        uint256 id = backReplacement(GUARDIAN, NEW_KEY, OWNER, APPROVER);
        expectBarred(id, GUARDIAN);
        run(id);

        vm.assertFalse(airlock.isGuardian(GUARDIAN));
    }

    function test_theOwnerPausesAfterEveryUnpause() public {
        breakGlass(OWNER);

        run(backReplacement(OWNER, NEW_KEY, GUARDIAN, APPROVER));

        assertUnpausesForGood(OWNER);
    }

    function test_theOwnerSetsTheLongestDelayAndPauses() public {
        pass(proposeDelay(50_400));
        breakGlass(OWNER);
        uint256 pausedAt = vm.getBlockNumber();

        run(backReplacement(OWNER, NEW_KEY, GUARDIAN, APPROVER));
        assertUnpausesForGood(OWNER);

        vm.assertEq(vm.getBlockNumber() - pausedAt, 2 * DELAY);
    }

    function test_theOwnerPausesToGetAShorterCooldown() public {
        pass(proposeDelay(1000));
        breakGlass(OWNER);

        vm.assertEq(airlock.getProposal(proposeUpgrade(v2)).readyBlock, vm.getBlockNumber() + 1000);
    }

    function test_theOwnerTriesToVoidItsOwnReplacement() public {
        uint256 id = backReplacement(OWNER, NEW_KEY, GUARDIAN, APPROVER);
        pass(proposeUpgrade(v2));
        pass(proposeDelay(30));
        breakGlass(OWNER);

        run(id);

        vm.assertEq(airlock.owner(), NEW_KEY);
    }

    function test_theOwnerLeavesAClearedProposalBehind() public {
        uint256 parting = cleared(proposeDelay(50_400));

        run(backReplacement(OWNER, NEW_KEY, GUARDIAN, APPROVER));

        expectRefused(parting, I.ProposalVoid.selector);
    }

    function test_theApproverLeavesApprovalsAndClearancesBehind() public {
        uint256 parting = proposeUpgrade(v2);
        vm.prank(APPROVER);
        airlock.clear(parting, EVIDENCE);
        approve(v2.codehash);

        run(backReplacement(APPROVER, NEW_KEY, OWNER, GUARDIAN));

        expectRefused(parting, I.ProposalVoid.selector);
        vm.assertFalse(airlock.isApprovedCodehash(v2.codehash));
    }

    function test_theAttesterVetoesItsReplacementThroughTheReceiver() public {
        breakGlass(GUARDIAN);
        uint256 id = backReplacement(attester, vm.addr(0xB0B), OWNER, GUARDIAN);

        expectUndelivered(report(VETO, id), I.VetoBarred.selector);
        run(id);

        expectUndelivered(report(VETO, proposeUpgrade(v2)), AirlockReceiver.InvalidAttestation.selector);
        attesterKey = 0xB0B;
        assertUnpausesForGood(attester);
    }

    function test_oneKeyAndTheOraclePassARecoveryOffAsCleared() public {
        (AirlockAdmin successor,) = newAirlock();
        vm.prank(APPROVER);
        uint256 id = airlock.proposeHandOver(address(successor));

        expectUndelivered(report(CLEAR, id), I.NeedsSecondKey.selector);
        vm.expectPartialRevert(I.NeedsSecondKey.selector);
        vm.prank(APPROVER);
        airlock.clear(id, EVIDENCE);
        expectRefused(id, I.NeedsSecondKey.selector);
    }

    function test_twoGuardiansPoseAsTwoSeats() public {
        changeGuardian(STRANGER, true);
        vm.prank(GUARDIAN);
        uint256 id = airlock.proposeReplaceKey(OWNER, NEW_KEY);

        vm.expectPartialRevert(I.CannotBackRecovery.selector);
        vm.prank(STRANGER);
        airlock.second(id);
    }

    function test_aRemovedGuardiansBackingLivesOn() public {
        (AirlockAdmin successor,) = newAirlock();
        vm.prank(GUARDIAN);
        uint256 handOver = airlock.proposeHandOver(address(successor));
        uint256 replacement = backReplacement(APPROVER, NEW_KEY, OWNER, GUARDIAN);

        changeGuardian(GUARDIAN, false);

        expectRefused(replacement, I.ProposalVoid.selector);
        vm.expectPartialRevert(I.ProposalVoid.selector);
        vm.prank(OWNER);
        airlock.second(handOver);
    }

    function test_oneKeyCollectsTwoRoles() public {
        address[4] memory taken = [APPROVER, attester, OWNER, GUARDIAN];
        vm.startPrank(OWNER);
        for (uint256 i; i < taken.length; ++i) {
            vm.expectRevert(I.RoleOverlap.selector);
            airlock.proposeReplaceKey(APPROVER, taken[i]);
            if (taken[i] != GUARDIAN) vm.expectRevert(I.RoleOverlap.selector);
            airlock.proposeSetGuardian(taken[i], true);
        }
        vm.expectRevert(I.RoleOverlap.selector);
        airlock.proposeReplaceKey(APPROVER, address(receiver));
    }

    function test_oneKeyCollectsTwoRolesThroughTwoProposals() public {
        approve(changeKey(Kind.SetGuardian, NEW_KEY, 1));
        uint256 asGuardian = cleared(proposeGuardian(NEW_KEY, true));

        run(backReplacement(OWNER, NEW_KEY, APPROVER, GUARDIAN));

        expectRefused(asGuardian, I.ProposalVoid.selector);
    }

    function expectBarred(uint256 id, address guardian) private {
        vm.expectRevert(abi.encodeWithSelector(I.VetoBarred.selector, id));
        vm.prank(guardian);
        airlock.veto(id, RULE);
    }

    function assertUnpausesForGood(address thief) private {
        pass(proposeUpgrade(v2));
        vm.expectRevert(I.NotOwnerOrGuardian.selector);
        breakGlass(thief);
        vm.assertEq(implementation(), v2);
    }
}
