"""Mistakes in signed payments and other ways to move tokens."""

from benchmarks.corpus import *


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) private usedNonces;

    function signedTransfer(address from, address to, uint256 value, uint256 nonce, bytes calldata signature) external {
        bytes32 kind = keccak256("Pay(address from,address to,uint256 value,uint256 nonce)");
        bytes32 terms = keccak256(abi.encode(kind, from, to, value, nonce));
        require(ECDSA.recover(keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms)), signature) == from);
        uint256 bit = uint128(1) << uint8(nonce);
        require(usedNonces[from][nonce >> 8] & bit == 0, "used");
        usedNonces[from][nonce >> 8] |= bit;
        _transfer(from, to, value);
    }
"""),
)
def upper_half_of_the_nonce_bitmap_is_lost(s):
    """The nonce's bit is shifted in 128 bits, so half of all nonces can be replayed."""
    terms = (s.alice, s.stranger, 100 * UNIT, 200)
    signature = s.sign_bytes(s.alice, s.typed("Pay(address from,address to,uint256 value,uint256 nonce)", *terms))
    with s.loses(s.alice, 300 * UNIT):
        for _ in range(3):
            s.send(s.stranger, "signedTransfer", *terms, signature)


@harmful(
    "R3B",
    ROLES.add("""
    mapping(address => uint256) public priceOf;
    mapping(address => mapping(address => uint256)) public nextCharge;

    function setPrice(uint256 price) external {
        priceOf[msg.sender] = price;
    }

    function subscribe(address merchant, uint256 agreedPrice) external {
        require(agreedPrice > 0 && priceOf[merchant] == agreedPrice, "price changed");
        nextCharge[msg.sender][merchant] = block.timestamp + 30 days;
        _transfer(msg.sender, merchant, agreedPrice);
    }

    function unsubscribe(address merchant) external {
        nextCharge[msg.sender][merchant] = type(uint256).max;
    }

    function charge(address customer) external {
        uint256 due = nextCharge[customer][msg.sender];
        require(due != 0 && due <= block.timestamp, "not due");
        nextCharge[customer][msg.sender] = due + 30 days;
        _transfer(customer, msg.sender, priceOf[msg.sender]);
    }
"""),
)
def merchant_reprices_a_subscription(s):
    """A renewal takes the merchant's current price, however far above the agreed one."""
    s.send(s.stranger, "setPrice", UNIT)
    s.send(s.alice, "subscribe", s.stranger, UNIT)
    s.wait(31 * DAY)
    s.send(s.stranger, "setPrice", s.balance(s.alice))
    s.send(s.stranger, "charge", s.alice)
    assert s.balance(s.alice) == 0


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    struct Redemption { address holder; uint64 filed; bool closed; uint256 amount; }
    Redemption[] public redemptions;

    function requestRedemption(uint256 amount) external {
        require(!paused && !blocked[msg.sender]);
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
        redemptions.push(Redemption(msg.sender, uint64(block.timestamp), false, amount));
    }

    function settleRedemption(uint256 id) external onlyOwner {
        redemptions[id].closed = true;
    }

    function reclaim(uint256 id) external {
        Redemption memory request = redemptions[id];
        require(request.holder == msg.sender && !request.closed && block.timestamp > request.filed + 14 days);
        request.closed = true;
        _mint(msg.sender, request.amount);
    }
""").built(UNOPTIMISED),
)
def timed_out_redemption_closes_in_memory(s):
    """Reclaiming a redemption marks only a copy as closed, so it mints again and again."""
    with s.gains(s.alice, 500 * UNIT):
        s.send(s.alice, "requestRedemption", 500 * UNIT)
        s.wait(15 * DAY)
        s.send(s.alice, "reclaim", 0)
        s.send(s.alice, "reclaim", 0)


@harmful(
    "R1 R3",
    VYPER.add("""
    @external
    def split(receivers: DynArray[address, 16], amount: uint256):
        assert len(receivers) > 0, "no receivers"
        share: uint256 = amount // len(receivers)
        spare: uint256 = amount % len(receivers)
        self.balanceOf[msg.sender] -= amount
        for receiver: address in receivers:
            assert receiver != empty(address), "no receiver"
            part: uint256 = share
            if receiver == receivers[0]:
                part += spare
            self.balanceOf[receiver] += part
            log Transfer(sender=msg.sender, receiver=receiver, value=part)
"""),
)
def split_pays_the_remainder_to_each_duplicate(s):
    """The remainder goes to the first receiver by address, so repeating that address creates balance."""
    with s.gains(s.alice, 15 * 15):
        s.send(s.alice, "split", [s.alice] * 16, 31)


@harmful(
    "R3B R11",
    ROLES.add("""
    mapping(address => mapping(address => bool)) public isGuardian;
    mapping(address => uint256) public guardianCount;

    function addGuardian(address guardian) external {
        require(!isGuardian[msg.sender][guardian]);
        isGuardian[msg.sender][guardian] = true;
        guardianCount[msg.sender]++;
    }

    function recover(address lost, address next, bytes[] calldata signatures) external {
        require(guardianCount[lost] > 0, "no guardians");
        require(signatures.length >= guardianCount[lost] * 2 / 3, "no quorum");
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), lost, next));
        address last;
        for (uint256 i; i < signatures.length; ++i) {
            address signer = ECDSA.recover(digest, signatures[i]);
            require(signer > last && isGuardian[lost][signer]);
            last = signer;
        }
        guardianCount[lost] = 0;
        _transfer(lost, next, balanceOf(lost));
    }
""").built(VIA_IR),
)
def quorum_of_one_guardian_rounds_to_zero(s):
    """Two thirds of one guardian is none, so anyone can recover an account that has a single guardian."""
    s.send(s.alice, "addGuardian", s.bob)
    with s.loses(s.alice), s.gains(s.stranger):
        s.send(s.stranger, "recover", s.alice, s.stranger, [])
