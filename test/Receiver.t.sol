// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {IReceiver} from "@chainlink/contracts/src/v0.8/keystone/interfaces/IReceiver.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";

import {AirlockReceiver as R} from "../contracts/airlock/AirlockReceiver.sol";
import {IAirlockAdmin as I} from "../contracts/airlock/interfaces/IAirlockAdmin.sol";
import {AirlockTest} from "./support/AirlockTest.sol";

contract ReceiverTest is AirlockTest {
    bytes32 private constant WORKFLOW = keccak256("workflow");
    uint64 private constant FOR_EVER = type(uint64).max;

    uint256 private id;
    bytes32 private digest;

    function setUp() public override {
        super.setUp();
        id = proposeUpgrade(v2);
        digest = airlock.proposalDigest(id);
    }

    function test_aClearReachesTheAirlock() public {
        bytes memory signed = report(CLEAR, id);

        vm.expectEmit(address(receiver));
        emit R.Verdict(id, CLEAR, 0, EVIDENCE, WORKFLOW);
        vm.expectEmit(address(airlock));
        emit I.Cleared(id, address(receiver), EVIDENCE);
        vm.prank(FORWARDER);
        receiver.onReport(metadata(WORKFLOW, STRANGER), signed);
    }

    function test_aVetoReachesTheAirlockWithItsReason() public {
        bytes memory signed = report(VETO, id);

        vm.expectEmit(address(receiver));
        emit R.Verdict(id, VETO, RULE, EVIDENCE, 0);
        vm.expectEmit(address(airlock));
        emit I.Vetoed(id, address(receiver), RULE, 1);
        vm.expectEmit(address(airlock));
        emit I.ReasonAttached(id, address(receiver), EVIDENCE);
        vm.prank(FORWARDER);
        receiver.onReport(new bytes(31), signed);
    }

    function test_theDigestIsEip712() public view {
        bytes32 domainType =
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
        bytes32 domain =
            keccak256(abi.encode(domainType, keccak256("AirlockReceiver"), keccak256("1"), block.chainid, receiver));
        bytes32 verdict =
            keccak256(abi.encode(receiver.VERDICT_TYPEHASH(), airlock, VETO, id, digest, RULE, EVIDENCE, 9));

        vm.assertEq(receiver.domainSeparator(), domain);
        vm.assertEq(
            receiver.verdictDigest(VETO, id, digest, RULE, EVIDENCE, 9),
            keccak256(abi.encodePacked(hex"1901", domain, verdict))
        );
    }

    function test_answersErc165AsTheForwarderDemands() public view {
        vm.assertTrue(receiver.supportsInterface(0x01ffc9a7));
        vm.assertTrue(receiver.supportsInterface(IReceiver.onReport.selector));
        vm.assertFalse(receiver.supportsInterface(0xffffffff));
    }

    function testFuzz_checksWhicheverPartOfTheWorkflowIsSet(bool setId, bool setOwner, bool rightId, bool rightOwner)
        public
    {
        R picky =
            new R(address(airlock), FORWARDER, attester, setId ? WORKFLOW : bytes32(0), setOwner ? OWNER : address(0));
        bytes memory expired = signedReport(CLEAR, id, digest, 0, 0);

        // Expiry is the first check after those of the workflow.
        bytes4 expected = R.ReportExpired.selector;
        if (setOwner && !rightOwner) expected = R.InvalidWorkflowOwner.selector;
        if (setId && !rightId) expected = R.InvalidWorkflowId.selector;
        vm.expectPartialRevert(expected);
        vm.prank(FORWARDER);
        picky.onReport(metadata(rightId ? WORKFLOW : RULE, rightOwner ? OWNER : STRANGER), expired);
    }

    function testFuzz_noBitOfAReportCanChange(uint16 position) public {
        bytes memory signed = report(CLEAR, id);
        // Six words of fields, and then the signature after its offset and length.
        uint256 byteIndex = (position / 8) % (192 + 65);
        signed[byteIndex < 192 ? byteIndex : byteIndex + 64] ^= bytes1(uint8(1 << (position % 8)));

        vm.expectRevert();
        deliver(signed);
    }

    function test_revert_zeroAddress() public {
        for (uint256 i; i < 3; ++i) {
            address[3] memory given = [address(airlock), FORWARDER, attester];
            given[i] = address(0);
            try new R(given[0], given[1], given[2], 0, address(0)) {
                revert("created");
            } catch (bytes memory reason) {
                vm.assertEq(reason, abi.encodeWithSelector(R.ZeroAddress.selector));
            }
        }
    }

    function test_revert_notTheForwarder() public {
        bytes memory signed = report(CLEAR, id);
        vm.expectRevert(abi.encodeWithSelector(R.InvalidSender.selector, attester, FORWARDER));
        vm.prank(attester);
        receiver.onReport("", signed);
    }

    function test_revert_shortMetadata() public {
        R picky = new R(address(airlock), FORWARDER, attester, WORKFLOW, address(0));
        vm.expectRevert(R.InvalidMetadata.selector);
        vm.prank(FORWARDER);
        picky.onReport(new bytes(61), "");
    }

    function test_revert_undecodableReport() public {
        vm.expectRevert(bytes(""));
        deliver(hex"01");
    }

    function test_revert_afterItsLastBlock() public {
        bytes memory signed = signedReport(CLEAR, id, digest, 0, 50);
        vm.roll(50);
        deliver(signed);
        vm.roll(51);
        expectUndelivered(signed, R.ReportExpired.selector);
    }

    function test_revert_malformedSignature() public {
        expectUndelivered(withSignature(new bytes(64)), ECDSA.ECDSAInvalidSignatureLength.selector);
        expectUndelivered(withSignature(new bytes(65)), ECDSA.ECDSAInvalidSignature.selector);
        bytes memory highS = abi.encodePacked(uint256(1), type(uint256).max, uint8(27));
        expectUndelivered(withSignature(highS), ECDSA.ECDSAInvalidSignatureS.selector);
    }

    function test_revert_anotherSigner() public {
        attesterKey = 0xBAD;
        expectUndelivered(report(CLEAR, id), R.InvalidAttestation.selector);
    }

    function test_revert_replayOnAnotherChain() public {
        bytes memory signed = report(CLEAR, id);
        vm.chainId(1);
        expectUndelivered(signed, R.InvalidAttestation.selector);
    }

    function test_revert_replayToAnotherReceiver() public {
        bytes memory signed = report(CLEAR, id);
        (, receiver) = newAirlock();
        expectUndelivered(signed, R.InvalidAttestation.selector);
    }

    function test_revert_invalidAction() public {
        expectUndelivered(signedReport(2, id, digest, 0, FOR_EVER), R.InvalidAction.selector);
    }

    function test_revert_ruleOnClear() public {
        expectUndelivered(signedReport(CLEAR, id, digest, RULE, FOR_EVER), R.RuleOnClear.selector);
    }

    function test_revert_digestOfAnotherProposal() public {
        expectUndelivered(signedReport(CLEAR, proposeUpgrade(v1), digest, 0, FOR_EVER), R.ProposalMismatch.selector);
    }

    function test_revert_unknownProposal() public {
        expectUndelivered(signedReport(CLEAR, 9, digest, 0, FOR_EVER), I.UnknownProposal.selector);
    }

    function test_revert_onlyTheAirlockSetsTheAttester() public {
        vm.expectRevert(abi.encodeWithSelector(R.InvalidSender.selector, attester, airlock));
        vm.prank(attester);
        receiver.setAttester(STRANGER);
    }

    function withSignature(bytes memory signature) private view returns (bytes memory) {
        return abi.encode(CLEAR, id, digest, 0, EVIDENCE, FOR_EVER, signature);
    }

    function metadata(bytes32 workflow, address workflowOwner) private pure returns (bytes memory) {
        return abi.encodePacked(workflow, bytes10("airlock"), workflowOwner, bytes2(0x0001));
    }
}
